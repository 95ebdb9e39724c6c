- id: derive-check
  name: derive check
  description: Find the wrong steps in the mathematics of notes.
  entry: derive check
  language: python
  files: '(?i)\.(md|markdown|tex|qmd|rmd|ipynb)$'
  require_serial: true  # it shares the files among processes itself, and prints one summary
