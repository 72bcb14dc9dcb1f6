# $cells: x, y, shade from 0 to 1 (or -1 for none), failed. $dark and $light: their text.

set lmargin at screen across(left)
set rmargin at screen 1 - across(20)
set tmargin at screen 1 - up(62)
set bmargin at screen up(56)
unset border
set tics scale 0
set xrange [-0.5:columns - 0.5]
set yrange [rows - 0.5:-0.5]
set xlabel x_title
set label y_title at screen across(16), graph 0.5 center rotate by 90 textcolor rgb grey
set label caption at screen across(16), 1 - up(42) textcolor rgb grey

mix(from, to, share) = int(from + (to - from) * share)
shade(s) = s < 0 ? 0xE8EBEF : \
    mix(0xEA, 0x00, s) * 65536 + mix(0xF4, 0x4F, s) * 256 + mix(0xFB, 0x80, s)

eval 'plot $cells using 1:2:(0.49):(0.48):(shade($3)) with boxxyerror linecolor rgb variable, \
    $columns using 1:(-1):xtic(2) with dots, $rows using (-1):1:ytic(2) with dots' . \
    layer(|$failed|, '$failed using 1:2:(0.47):(0.44) with boxxyerror \
        fillstyle empty linewidth 4 linecolor rgb vermilion') . \
    layer(|$dark|, '$dark using 1:2:3 with labels textcolor rgb ink') . \
    layer(|$light|, '$light using 1:2:3 with labels textcolor rgb "#ffffff"')
