<% macro code(item) %>#raw(<< item.text|breaking >>);<% endmacro %>
<% macro styled(item) %>#<< {"strong": "strong", "emphasis": "emph", "struck": "strike", "answer": "answer"}[item.style]|safe >>[<< show(item.content) >>];<% endmacro %>
<% macro link(item) %>#link(<< item.address >>)[<< show(item.content) >>];<% endmacro %>
<% macro line_break(item) %>#linebreak();<% endmacro %>
<% macro gap(item) %>#gap;<% endmacro %>

<% macro question(item, room, pictures) %>
#question(
  <% if item.prompt %>[#strong[<< show(say("question")) >>] << show(item.prompt) >>]<% else %>none<% endif %>,
  <% if item.answer %>[<< show(item.answer) >>]<% else %>none<% endif %>,
  << item.rules|number >>,
)

<% endmacro %>

<% macro items(item, room, pictures) %>
#<% if item.start is none %>list(<% else %>enum(start: << item.start|number >>, <% endif %>spacing: 0.8em,
<% for blocks in item.items %>
  [<< show(blocks, room - 2, pictures)|trim >>],
<% endfor %>
)

<% endmacro %>

<% macro quote(item, room, pictures) %>
#quotation[<< show(item.blocks, room - 1, pictures) >>]

<% endmacro %>

<% macro table(item, room, pictures) %>
#tabular(
  (<% for side in item.alignments %><< side|safe >>, <% endfor %>),
  (<% for cell in item.header %>[<< show(cell) >>], <% endfor %>),
  (<% for row in item.rows %><% for cell in row %>[<< show(cell) >>], <% endfor %><% endfor %>),
)

<% endmacro %>

<% macro listing(item, room, pictures) %>
#listing(<< item.text|breaking >>)

<% endmacro %>

<% macro divider(item, room, pictures) %>
#divider

<% endmacro %>

<% macro figures(item, room, pictures) %>
<% if item.beside %>#beside([<< show(item.beside, room * 0.55, pictures) >>], <% else %>#figures(<% endif %>(
<% for figure in item.figures %>
  <% set figure = drawn(figure) %>
  picture(<< pictures.add(figure) >>, << figure.description|described >>),
<% endfor %>
))

<% endmacro %>
