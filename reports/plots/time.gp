# The frame of a plot over time, `from` and `to` in seconds. `px` is the time of one pixel.

set lmargin at screen across(left)
set rmargin at screen 1 - across(right)
set tmargin at screen 1 - up(58)
set bmargin at screen up(48)
set xrange [from:to]
set xlabel 'Time in the run (s)'
px = (to - from) / (width - left - right)

# A span as it is drawn: never under `least` pixels wide, and never outside the frame.
span_width(a, b, least) = b - a > least * px ? b - a : least * px
span_start(a, b, least) = b - a > least * px ? a : \
    a - least * px / 2 < from ? from : a + least * px > to ? to - least * px : (a + b - least * px) / 2
