# Each layer's rows: lane, start, end, how many were joined, label.
# Bars are thick lines, which take a fifth of the bytes that boxes do.

load 'time.gp'
set yrange [lanes - 0.5:-0.5]
set ytics scale 0 textcolor rgb ink
set grid xtics linestyle 100

roomy = lane_px > 30
bar = roomy ? 16 : 11
# In a roomy lane the bar sits low, under the name of a fault.
y(lane) = lane + (roomy ? 7 / lane_px : 0)
above(lane) = lane - 10 / lane_px
# Neighbours stay apart by a pixel.
apart(length) = length > 3 * px ? length - px : length

set object rectangle from screen 0, first first_key - 0.5 to screen 1, first first_key + keys - 0.5 \
    behind fillcolor rgb '#F3F6F9' fillstyle solid noborder
# No two widths are equal, because gnuplot leaves out of an SVG a width that it has just used.
set style arrow 1 nohead linewidth lane_px - 3 linecolor rgb pale_orange
set style arrow 2 nohead linewidth lane_px - 3.1 linecolor rgb orange
set style arrow 3 nohead linewidth 2 linecolor rgb mid_grey
set style arrow 4 nohead linewidth bar linecolor rgb blue
set style arrow 5 nohead linewidth bar + 0.1 linecolor rgb pale_sky
set style arrow 6 nohead linewidth bar + 0.2 linecolor rgb vermilion
set style arrow 7 nohead linewidth 6 linecolor rgb blue
set style arrow 8 nohead linewidth bar + 6 linecolor rgb ink

legend_x = 16
if (|$hold| > 0) { eval legend_bar('believes it holds', blue, 12, 16) }
if (|$wait| > 0) { eval legend_bar('waits', mid_grey, 2, 16) }
if (|$key| > 0) { eval legend_bar('owns the key', pale_sky, 12, 16) }
if (|$renewal| > 0) { eval legend_bar('renewal', blue, 6, 2) }
if (|$expiry| > 0) { eval legend_bar('key expires or is lost', ink, 14, 2) }
if (|$fault| + |$instant| > 0) { eval legend_bar('fault', |$fault| > 0 ? pale_orange : orange, 12, 16) }
if (|$violation| > 0) { eval legend_bar('violation', vermilion, 12, 16) }
if (|$read| + |$write| + |$fenced| > 0) {
    eval legend_text('r read   w write'.(|$fenced| > 0 ? '   x refused' : ''))
}

start(least) = span_start($2, $3, least)
length(least) = span_width($2, $3, least)
name = " with labels font ',11' textcolor rgb "

eval "plot $lane using (from):1:ytic(2) with dots linecolor rgb '#ffffff'" . \
    layer(|$fault|, '$fault using (start(1)):1:(length(1)):(0) with vectors arrowstyle 1') . \
    layer(|$instant|, '$instant using (start(2)):1:(length(2)):(0) with vectors arrowstyle 2') . \
    layer(|$focus|, '$focus using 2:(0):(start(2)):(start(2) + length(2)):(-0.5):(lanes - 0.5) \
        with boxxyerror fillstyle transparent solid 0.2 noborder linecolor rgb vermilion') . \
    layer(|$wait|, '$wait using 2:(y($1)):($3 - $2):(0) with vectors arrowstyle 3') . \
    layer(|$hold|, '$hold using (start(1)):(y($1)):(apart(length(1))):(0) with vectors arrowstyle 4') . \
    layer(|$key|, '$key using (start(1)):(y($1)):(apart(length(1))):(0) with vectors arrowstyle 5') . \
    layer(|$renewal|, '$renewal using (start(2)):(y($1) - 11 / lane_px):(2 * px):(0) with vectors arrowstyle 7') . \
    layer(|$expiry|, '$expiry using (start(2)):(y($1)):(length(2)):(0) with vectors arrowstyle 8') . \
    layer(|$violation|, '$violation using (start(4)):1:(length(4)):(0) with vectors arrowstyle 6') . \
    layer(|$owner_name|, '$owner_name using (($2 + $3) / 2):(y($1)):4' . name . 'ink') . \
    layer(|$fault_name|, '$fault_name using (($2 + $3) / 2):(above($1)):4' . name . 'brown') . \
    layer(|$instant_name|, '$instant_name using ($2 + 4 * px):(above($1)):4' . name . 'brown left') . \
    layer(|$read|, '$read using ($2 + 3 * px):(above($1)):("r")' . name . 'ink') . \
    layer(|$write|, '$write using ($2 - 4 * px):(above($1)):("w")' . name . 'ink') . \
    layer(|$fenced|, '$fenced using ($2 - 4 * px):(above($1)):("x")' . name . 'ink')
