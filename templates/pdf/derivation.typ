<# A block's macro also gets the `room` for maths, in ems, and the page's `pictures`. #>
<% macro words(item) %>#<< item.text|breaking >>;<% endmacro %>
<% macro maths(item) %>
<% for latex, wide in item.latex|inline_parts %>
#<% if wide %>wide-formula<% else %>formula<% endif %>(<< latex|aloud >>, << latex|maths >>);
<%- endfor %>
<% endmacro %>
<% macro citation(item) %>#text(fill: accent, style: "normal", << "(" + item.number + ")" >>);<% endmacro %>

<% macro heading(item, room, pictures) %>
#heading(level: << item.level|number >>)[<% if item.number %>#<< item.number >>#h(0.6em)<% endif %><< show(item.content) >>]

<% endmacro %>

<% macro paragraph(item, room, pictures) %>
<% if item.leads %>#block(sticky: true, par[<< show(item.content) >>])<% else %><< show(item.content) >><% endif +%>

<% endmacro %>

<% macro phrase(item, room, pictures) %>
#block(sticky: << item.leads|flag >>, par(<% if item.is_answer %>answer<% else %>emph<% endif %>[<< show(say(item.name, *item.values)) >>]))

<% endmacro %>

<% macro problem(item, room, pictures) %>
<% if item.is_shown %>
#block(sticky: true, above: 1.15em, {
  set par(justify: false)
  par[<< show(say("task", item)) >>]
  <% if item.declared or item.inferred %>
  par(text(10pt, fill: soft)[<< show(say("symbols", item)) >>])
  <% endif %>
})

<% endif %>
<% endmacro %>

<% macro groups(lines, room) %>
(
<% for group in lines|groups(room) %>
  (
  <% for row in group.rows %>
    (
      alt: << (row.left + " " + row.right)|aloud >>,
      left: <% if row.left %><< row.left|maths(true) >><% else %>none<% endif %>, right: << ("{}" + row.right if row.right[:1] == "=" and not row.left else row.right)|maths(true) >>,
      continued: << row.continued|flag >>, ends: << row.ends|flag >>,
      reason: <% if row.ends and row.ends.reason %>[<< show(row.ends.reason) >>]<% else %>none<% endif %>,
      number: <% if row.ends and row.ends.number %><< row.ends.number >><% else %>none<% endif %>,
    ),
  <% endfor %>
  ),
<% endfor %>
)
<%- endmacro %>

<% macro lines(item, room, pictures) %>
#lines(<< groups(item.lines, room) >>, centred: << item.centred|flag >>)

<% endmacro %>

<% macro result(item, room, pictures) %>
#result(
  [<< show(item.title or say("result")) >>],
  << groups(item.lines, room - 2) >>,
  <% if item.conditions %>[<< show(say("provided", item.conditions)) >>]<% else %>none<% endif %>,
  << (item.lines|groups(room - 2)|map(attribute="rows")|map("length")|sum > 8)|flag >>,
)

<% endmacro %>
