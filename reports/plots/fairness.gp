# $bar: rank, holds, longest wait. $axis: the ranks that are named.

set label caption at screen across(16), 1 - up(40) textcolor rgb grey
set tmargin at screen 1 - up(56)
set bmargin at screen up(48)
set yrange [clients - 0.5:-0.5]
set ytics scale 0 textcolor rgb ink
set grid xtics linestyle 100
row_px = (height - 104) / |$bar|
bar = row_px > 4 ? row_px * 0.66 : row_px + 0.5
middle = (left + width - right) / 2

set multiplot
set lmargin at screen across(left)
set rmargin at screen across(middle - 24)
set xrange [0:most_holds * 1.04]
set xtics most_holds < 8 ? 1 : 10 ** floor(log10(most_holds / 2)) * \
    (most_holds / 10 ** floor(log10(most_holds / 2)) > 8 ? 2 : 1)
set xlabel 'Holds'
plot $axis using (0):1:ytic(2) with dots linecolor rgb '#ffffff', \
     $bar using (0):1:2:(0) with vectors nohead linewidth bar linecolor rgb blue

unset label
unset ytics
set lmargin at screen across(middle + 24)
set rmargin at screen 1 - across(right)
set xrange [0:longest_wait * 1.04]
set xtics autofreq
set xlabel 'Longest wait (s)'
plot $bar using (0):1:3:(0) with vectors nohead linewidth bar linecolor rgb mid_grey
unset multiplot
