#include "sim/cli/progress.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "reports/text.h"
#include "sim/scenario/duration.h"

enum { BAR_WIDTH = 24, USUAL_COLUMNS = 80 };

static int drawn_width;

static int columns(void)
{
    struct winsize size = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    return size.ws_col > 0 ? size.ws_col : USUAL_COLUMNS;
}

static struct duration_text whole_seconds(double us)
{
    return duration_rounded((int64_t)(MIN(us, DURATION_MAX_US) / SECOND + 0.5) * SECOND);
}

void progress_show(void *context, const struct progress *progress)
{
    const struct recording *recording = context;
    double elapsed_us = (double)progress->elapsed_us;
    double share = (double)progress->done / (double)MAX(progress->planned, 1);
    if (recording->time_limit_us > 0) {
        share = CLAMP(elapsed_us / (double)recording->time_limit_us, share, 1);
    }
    g_autoptr(GString) line = g_string_new("[");
    for (int i = 0; i < BAR_WIDTH; i++) {
        g_string_append_c(line, i < share * BAR_WIDTH ? '#' : '.');
    }
    g_string_append_printf(line, "] %s of %s", count_grouped(progress->done).text,
                           count_of(progress->planned, "seed").text);
    if (progress->failing > 0) {
        g_string_append_printf(line, ", %s failing", count_grouped(progress->failing).text);
    }
    g_string_append_printf(line, ", %s", whole_seconds(elapsed_us).text);
    if (share > 0 && elapsed_us > SECOND) {
        g_string_append_printf(line, ", %s left", whole_seconds(elapsed_us * (1 / share - 1)).text);
    }
    /* Spaces, not an escape sequence, cover what was there before. */
    drawn_width = MIN(MAX((int)line->len, drawn_width), columns() - 1);
    fprintf(stderr, "\r%-*.*s", drawn_width, drawn_width, line->str);
}

void progress_erase(void)
{
    if (drawn_width > 0) {
        fprintf(stderr, "\r%*s\r", drawn_width, "");
    }
    drawn_width = 0;
}
