# $rate: start, end, holds per second. $fault and $instant: start, end.

load 'time.gp'
plot_px = height - 106
set yrange [0:top * 1.1]
set ytics scale 0
set format y '%.4g'
set grid ytics linestyle 100
set label 'Holds per second' at screen across(left - 70), graph 0.5 center rotate by 90 \
    textcolor rgb grey

legend_x = 16
eval legend_bar('holds begun', blue, 2, 16)
if (|$fault| > 0) { eval legend_bar('a fault is at work somewhere', pale_orange, 12, 16) }
if (|$instant| > 0) { eval legend_bar('instant fault', orange, 10, 2) }

eval "plot $rate using 1:(0) with dots linecolor rgb '#ffffff'" . \
    layer(|$fault|, '$fault using (span_start($1, $2, 1)):(top * 0.55):(span_width($1, $2, 1)):(0) \
        with vectors nohead linewidth plot_px linecolor rgb pale_orange') . \
    layer(|$instant|, '$instant using (span_start($1, $2, 2)):(top * 1.065):\
        (span_width($1, $2, 2)):(0) with vectors nohead linewidth 10 linecolor rgb orange') . \
    layer(|$rate|, '$rate using 1:3 with steps linewidth 2 linecolor rgb blue') . \
    layer(|$rate|, '$rate using 1:3:($2 - $1):(0) every ::|$rate| - 1 \
        with vectors nohead linewidth 2.1 linecolor rgb blue')
