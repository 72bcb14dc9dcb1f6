/* The report's HTML. A page has no script and loads nothing. The caller frees each. */
#pragma once

#include "reports/pages/gallery.h"

struct page_setting {
    const char *style;       /* the style sheet */
    const char *index_link;  /* or NULL, if this page is the only one */
    const char *plot_folder; /* as seen from report.html */
    const char *no_plots;    /* why the plots are missing, or NULL */
};

GString *scenario_page(const struct gallery *gallery, const struct page_setting *setting);
/* `links` has the address of each result's page. */
GString *index_page(const struct results *results, char *const *links,
                    const struct page_setting *setting);
