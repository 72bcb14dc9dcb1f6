# What every plot shares. locksim sets `width` and `height` in pixels, and the data, before this.
# Text from users arrives as placeholders, so scripts set their margins and leave none to gnuplot.

set encoding utf8
set terminal svg size width, height dynamic noenhanced butt background '#ffffff' \
    font 'Helvetica Neue, Arial, sans-serif,12'

# Okabe and Ito's colours, which colour-blind people can tell apart.
blue = '#0072B2'
sky = '#56B4E9'
pale_sky = '#A9D8F4'
orange = '#E69F00'
pale_orange = '#FAE3B0'
vermilion = '#D55E00'
ink = '#1F2933'
grey = '#5F6B7A'
brown = '#7A5200'
mid_grey = '#8793A1'
pale_grey = '#B8C0CA'

set border 1 linecolor rgb pale_grey
set tics nomirror out scale 0.5 textcolor rgb grey
set format x '%.10g'
set format y '%.10g'
set xtics offset 0, 0.3
set xlabel textcolor rgb grey offset 0, 0.7
set ylabel textcolor rgb grey
set style line 100 linecolor rgb '#E8EBEF' linewidth 1
set style fill solid noborder
unset key

across(px) = px / width
up(px) = px / height

set label heading at screen across(16), 1 - up(20) font ',15' textcolor rgb ink

# A legend under the heading. Each entry is a command for `eval`, and moves `legend_x` on.
legend_text(text) = sprintf("set label '%s' at screen across(legend_x), 1 - up(42) font ',11' \
    textcolor rgb grey; legend_x = legend_x + %d", text, 5.4 * strlen(text) + 20)
legend_bar(text, colour, thickness, length) = sprintf("set arrow from screen across(legend_x), \
    1 - up(42) rto screen across(%d), 0 nohead linewidth %d linecolor rgb '%s'; \
    legend_x = legend_x + %d; ", length, thickness, colour, length + 6).legend_text(text)

# A part of a plot command, left out if it has no rows: gnuplot 5.4 can crash on an empty one.
layer(rows, text) = rows > 0 ? ', ' . text : ''
