# $left: time, the time that the key has left, and whether it exists. $axis: the ticks.
# The line breaks at a release, so it only comes down to zero where a lease ran out.

load 'time.gp'
set tmargin at screen 1 - up(40)
set yrange [0:top * 1.05]
set ytics scale 0
set grid xtics ytics linestyle 100
set label 'Time left' at screen across(left - 70), graph 0.5 center rotate by 90 textcolor rgb grey

plot $axis using (from):2:ytic(3) with dots linecolor rgb '#ffffff', \
     $left using 1:2 with filledcurves x1 fillstyle transparent solid 0.5 noborder \
         linecolor rgb pale_sky, \
     $left using 1:($3 > 0 ? $2 : NaN) with lines linewidth 1.5 linecolor rgb blue
