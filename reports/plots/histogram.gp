# $bin: place, largest sample, count. $mark: two percentiles, then any limit. $axis: the ticks.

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
set xlabel logarithmic > 0 ? 'Duration (logarithmic)' : 'Duration'
set label 'Samples' at screen across(20), graph 0.4 center rotate by 90 textcolor rgb grey

# A lone sample in the tail stays two pixels high.
visible(count) = count > top / 74 ? count : top / 74

# Labels point inwards, so the outermost mark stands highest and none crosses another's line.
outwards(i) = abs(real(word($mark[i], 1)) - 0.5) - i * 1e-6
do for [i = 1:|$mark|] {
    x = real(word($mark[i], 1))
    y = row(sum [j = 1:|$mark|] (outwards(j) > outwards(i)))
    colour = i < 3 ? ink : vermilion
    set arrow from x, 0 to x, y + top * 0.04 nohead back linecolor rgb colour
    eval sprintf("set label word($mark[i], 3) at %f, y %s font ',11' textcolor rgb colour", \
        x + (x > 0.5 ? -0.012 : 0.012), x > 0.5 ? 'right' : 'left')
}

plot $axis using 1:(0):xtic(2) with dots linecolor rgb '#ffffff', \
     $bin using 1:(0):(0):(visible($3)) with vectors nohead \
         linewidth (width - 102) / bins - 1 linecolor rgb sky
