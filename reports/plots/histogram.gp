# $bin: place, largest sample, count. $percentile, $limit and $axis: places to mark and name.

set label caption at screen across(16), 1 - up(40) textcolor rgb grey
set lmargin at screen across(78)
set rmargin at screen 1 - across(24)
set tmargin at screen 1 - up(54)
set bmargin at screen up(48)
set xrange [0:1]
# The marks' labels stand in three rows above the bars.
top = most * 1.45
row(n) = top * (0.95 - 0.1 * n)
set yrange [0:top]
set ytics 0, step, most scale 0
set grid ytics linestyle 100
set xlabel logarithmic ? 'Duration (logarithmic)' : 'Duration'
set label 'Samples' at screen across(20), graph 0.4 center rotate by 90 textcolor rgb grey

# A lone sample in the tail stays two pixels high.
visible(count) = count > top / 74 ? count : top / 74
after(x) = x <= 0.5 ? x + 0.012 : NaN
before(x) = x > 0.5 ? x - 0.012 : NaN

plot $axis using 1:(0):xtic(2) with dots linecolor rgb '#ffffff', \
     $bin using 1:(0):(0):(visible($3)) with vectors nohead \
         linewidth (width - 102) / bins - 1 linecolor rgb sky, \
     $percentile using 1:(0):(0):(row($0) + top * 0.04) with vectors nohead linecolor rgb ink, \
     $percentile using (after($1)):(row($0)):3 with labels left font ',11' textcolor rgb ink, \
     $percentile using (before($1)):(row($0)):3 with labels right font ',11' textcolor rgb ink, \
     $limit using 1:(0):(0):(row(2) + top * 0.04) with vectors nohead linewidth 2 dashtype (3, 2) \
         linecolor rgb vermilion, \
     $limit using (after($1)):(row(2)):3 with labels left font ',11' textcolor rgb vermilion, \
     $limit using (before($1)):(row(2)):3 with labels right font ',11' textcolor rgb vermilion
