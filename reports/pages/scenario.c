/* One scenario's page: the verdict, each violation's story, the faults, the run and its timings. */
#include <inttypes.h>

#include "reports/figures.h"
#include "reports/pages/parts.h"
#include "reports/text.h"
#include "sim/scenario/duration.h"
#include "sim/scenario/load.h"
#include "sim/scenario/names.h"

/* Past this, only each property's first story brings its plots into the page. */
enum { ROOMY_PAGE_BYTES = 2 * 1024 * 1024 };

struct page {
    GString *html;
    const struct gallery *gallery;
    const struct result *result;
    const struct scenario *scenario;
    const struct page_setting *setting;
};

static void append_plot(const struct page *page, const struct plot *plot)
{
    if (plot != NULL && plot->svg != NULL) {
        g_string_append_printf(page->html, "<figure>%s", plot->svg->str);
        append_markup_printf(page->html, "<figcaption>%s/%s.svg, .tsv</figcaption></figure>\n",
                             page->setting->plot_folder, plot->name);
    }
}

static void append_scene(const struct page *page, const struct scene *scene)
{
    append_plot(page, scene->timeline);
    append_plot(page, scene->lease);
}

/* A pass that rests on `violates` or `tolerates` must not be taken for a safe lock. */
static void append_meaning_of_pass(GString *html, const struct result *result)
{
    property_set violated = result_violated(result);
    g_string_append(html, "<p class=\"meaning\">");
    const char *lead = "Violated, as this scenario allows: ";
    for (int i = 0; i < PROPERTY_COUNT; i++) {
        if (violated & (1U << i)) {
            g_string_append_printf(html, "%s%s", lead, properties[i].name);
            lead = ", ";
        }
    }
    g_string_append(html, violated != 0 ? "." : "No property was violated.");
    g_string_append(html, result->limit_count > 0 && result->reason_count == 0
                              ? " Every limit was met.</p>\n"
                              : "</p>\n");
}

static void append_totals(GString *html, const struct result *result)
{
    g_string_append(html, "<dl class=\"tiles\">\n");
    append_tile(html, "Seeds", count_grouped(result->seeds).text);
    append_tile(html, "Simulated", simulated_text(result->simulated_s).text);
    append_tile(html, "Holds", count_grouped(result->holds).text);
    append_tile(html, "Faults fired", count_grouped(faults_fired(result)).text);
    append_tile(html, "Lost holds", count_grouped(result->timings.lost_holds).text);
    append_tile(html, "Failed releases", count_grouped(result->timings.failed_releases).text);
    g_string_append(html, "</dl>\n");
}

static void append_story_html(const struct page *page, const struct story *story)
{
    GString *html = page->html;
    g_string_append(html, "<ol class=\"story\">\n");
    for (guint i = 0; i < story->lines->len; i++) {
        const struct story_line *line = &g_array_index(story->lines, struct story_line, i);
        g_string_append(html, line->is_violation ? "<li class=\"violation\">" : "<li>");
        append_markup_printf(html, "<time>%s</time> <span>%s</span></li>\n",
                             duration_stamp(line->t_us).text, line->text);
    }
    g_string_append(html, "</ol>\n");
}

static void append_episode(const struct page *page, guint index, bool first)
{
    GString *html = page->html;
    const struct story *story = page->gallery->stories->pdata[index];
    g_autofree char *place = g_strdup_printf("seed %" PRId64 ", at %s, on lock \"%s\"", story->seed,
                                             duration_stamp(story->violation.start_us).text,
                                             page->scenario->locks[story->violation.lock].name);
    const char *property = properties[story->violation.property].name;
    if (first) {
        append_markup_printf(html, "<h3>%s <small>%s</small></h3>\n", property, place);
    } else {
        append_markup_printf(html, "<details><summary>Another %s: %s</summary>\n", property, place);
    }
    append_story_html(page, story);
    append_markup_printf(html, "<p class=\"remedy\"><b>Remedy</b> %s</p>\n", story->remedy);
    if (first || html->len < ROOMY_PAGE_BYTES) {
        append_scene(page, &page->gallery->zooms[index]);
    }
    g_autofree char *replay = result_replay_command(page->result, story->seed);
    append_command(html, "Replay", replay);
    g_string_append(html, first ? "" : "</details>\n");
}

static void append_property(const struct page *page, enum property property)
{
    const char *name = properties[property].name;
    append_markup_printf(page->html, "<article id=\"%s\">\n", name);
    int told = 0;
    for (guint i = 0; i < page->gallery->stories->len; i++) {
        const struct story *story = page->gallery->stories->pdata[i];
        if (story->violation.property == property) {
            append_episode(page, i, told++ == 0);
        }
    }
    const struct property_tally *tally = &page->result->violations[property];
    if (told == 0) {
        g_autofree char *replay = result_replay_command(page->result, tally->first_seed);
        append_markup_printf(page->html, "<h3>%s <small>its events were not kept</small></h3>\n",
                             name);
        append_command(page->html, "Replay", replay);
    } else if (tally->count > told) {
        g_autofree char *lead =
            g_strdup_printf("%s more; for the next:", count_grouped(tally->count - told).text);
        g_autofree char *quoted = g_shell_quote(page->scenario->name);
        bool alone = page->setting->index_link == NULL;
        g_autofree char *command =
            g_strdup_printf("locksim explain history.db%s%s --property %s --nth %d",
                            alone ? "" : " --scenario ", alone ? "" : quoted, name, told + 1);
        append_command(page->html, lead, command);
    }
    g_string_append(page->html, "</article>\n");
}

static void append_clean_properties(GString *html, const struct result *result)
{
    const char *lead = "<p class=\"aside\">Checked, and never violated: ";
    property_set clean = ~result_violated(result) & ((1U << PROPERTY_COUNT) - 1);
    for (int i = 0; i < PROPERTY_COUNT; i++) {
        if (clean & (1U << i)) {
            g_string_append(html, lead);
            append_markup_printf(html, "<abbr title=\"Violated when: %s\">%s</abbr>",
                                 properties[i].violated_when, properties[i].name);
            lead = ", ";
        }
    }
    g_string_append(html, clean != 0 ? ".</p>\n" : "");
}

/* The unexpected come first, each in the order in which it first showed. */
static void append_violations(const struct page *page)
{
    const struct result *result = page->result;
    g_string_append(page->html, "<h2 id=\"violations\">Violations</h2>\n");
    append_whole_table(page->html, violations_table(result));
    append_clean_properties(page->html, result);
    property_set unexpected = result_unexpected(result);
    property_set rounds[] = {unexpected, result_violated(result) & ~unexpected};
    for (size_t round = 0; round < G_N_ELEMENTS(rounds); round++) {
        const GPtrArray *stories = page->gallery->stories;
        for (guint i = 0; i < stories->len + PROPERTY_COUNT; i++) {
            enum property property =
                i < stories->len ? ((const struct story *)stories->pdata[i])->violation.property
                                 : i - stories->len;
            if (rounds[round] & (1U << property)) {
                rounds[round] &= ~(1U << property);
                append_property(page, property);
            }
        }
    }
}

static void append_faults(const struct page *page)
{
    g_string_append(page->html, "<h2 id=\"faults\">Faults</h2>\n");
    append_whole_table(page->html, faults_table(page->result));
    if (page->scenario->fault_count == 0) {
        g_string_append(page->html, "<p class=\"aside\">This scenario injects none, so it says "
                                    "nothing about pauses, crashes or partitions.</p>\n");
    }
}

static void append_timings(const struct page *page)
{
    GString *html = page->html;
    g_string_append(html,
                    "<h2 id=\"timings\">Timings</h2>\n<p class=\"aside\">Over all seeds. What "
                    "was cut short, such as a wait that never ended, counts at the length "
                    "that it had reached.");
    const char *lead = " No samples: ";
    for (int i = 0; i < TIMING_COUNT; i++) {
        if (page->result->timings.of[i].count == 0) {
            g_autofree char *title = g_ascii_strdown(timing_kinds[i].title, -1);
            append_markup_printf(html, "%s%s", lead, title);
            lead = ", ";
        }
    }
    g_string_append(html, *lead == ',' ? ".</p>\n" : "</p>\n");
    append_whole_table(html, timings_table(page->result));
    g_string_append(html, "<div class=\"pairs\">\n");
    for (int i = 0; i < TIMING_COUNT; i++) {
        append_plot(page, page->gallery->histograms[i]);
    }
    g_string_append(html, "</div>\n");
}

static void append_run(const struct page *page)
{
    const struct gallery *gallery = page->gallery;
    if (gallery->whole_run.timeline == NULL) {
        g_string_append(page->html, "<p class=\"aside\">The history keeps no seed's events, so "
                                    "there is no timeline, throughput or fairness plot.</p>\n");
    }
    if (gallery->whole_run.timeline == NULL || page->setting->no_plots != NULL) {
        return;
    }
    append_markup_printf(page->html,
                         "<h2 id=\"run\">Seed %" PRId64
                         " from start to end</h2>\n<p class=\"aside\">"
                         "Bars too close to tell apart are joined, so busy lanes can seem to "
                         "overlap. Every violation of this seed is marked, however short.</p>\n",
                         page->result->telling_seed);
    append_scene(page, &gallery->whole_run);
    append_plot(page, gallery->throughput);
    append_scene(page, &gallery->close_up);
    append_plot(page, gallery->fairness);
}

static void append_fact(GString *html, const char *name, const char *value)
{
    append_markup_printf(html, "<dt>%s</dt><dd>%s</dd>\n", name, value);
}

static void append_group(GString *html, const struct group *group)
{
    const struct lock_settings *lock = &group->lock;
    bool renews = lock->renew_every_us < FOREVER;
    g_autofree char *text = g_strdup_printf(
        "%s: %s of %s, using %s with a %s lease, %s%s", group->name,
        count_of(group->count, "client").text, count_of(group->threads, "worker").text, lock->use,
        duration_exact(lock->lease_us).text, renews ? "renewed every " : "never renewed",
        renews ? duration_exact(lock->renew_every_us).text : "");
    append_fact(html, "Clients", text);
}

static void append_engine(GString *html, const struct result *result)
{
    const struct history_entry *entry = &result->entry;
    const struct redis_settings *redis = &entry->scenario->redis;
    g_autofree char *server = g_strdup_printf(
        "%s; %s, %s", *entry->server_version != '\0' ? entry->server_version : "none",
        topology_names[redis->topology], count_of(redis->nodes, "node").text);
    append_fact(html, "Server", server);
    g_autofree char *engine = g_strdup_printf(
        "%s, locksim %s; %s in %s", entry->engine, entry->locksim_version,
        count_of(result->events, "event").text, duration_rounded(entry->wall_us).text);
    append_fact(html, "Engine", engine);
    if (result->uncertainty_us > 0) {
        g_autofree char *doubt = g_strdup_printf("up to %s; %s within it left out",
                                                 duration_rounded(result->uncertainty_us).text,
                                                 count_of(result->doubtful, "violation").text);
        append_fact(html, "Uncertainty", doubt);
    }
    append_fact(html, "Digest", digest_text(result->digest).text);
}

static void append_setup(const struct page *page)
{
    GString *html = page->html;
    const struct scenario *scenario = page->scenario;
    g_string_append(html, "<h2 id=\"setup\">Set-up</h2>\n<dl class=\"facts\">\n");
    for (int i = 0; i < scenario->group_count; i++) {
        append_group(html, &scenario->groups[i]);
    }
    append_fact(html, "Fencing", scenario->fencing ? "on, where the lock gives tokens" : "off");
    for (const char *const *change = scenario_overrides(scenario); *change != NULL; change++) {
        append_fact(html, "Changed", *change);
    }
    append_engine(html, page->result);
    append_markup_printf(html, "</dl>\n<details><summary>%s</summary><pre>", scenario->path);
    g_auto(GStrv) lines = g_regex_split_simple("\r\n", scenario_text(scenario), G_REGEX_RAW, 0);
    g_autofree char *text = g_strjoinv("\n", lines);
    append_markup(html, text);
    g_string_append(html, "</pre></details>\n");
}

GString *scenario_page(const struct gallery *gallery, const struct page_setting *setting)
{
    const struct result *result = gallery->result;
    const struct scenario *scenario = result->entry.scenario;
    GString *html = page_begin(setting, result->verdict, scenario->name);
    struct page page = {html, gallery, result, scenario, setting};
    if (*scenario->description != '\0') {
        append_markup_printf(html, "<p class=\"description\">%s</p>\n", scenario->description);
    }
    if (result->verdict == VERDICT_PASS) {
        append_meaning_of_pass(html, result);
    }
    append_reasons_html(html, result);
    page_end_header(html, setting);
    append_totals(html, result);
    if (result->limit_count > 0) {
        g_string_append(html, "<h2 id=\"limits\">Limits</h2>\n");
        append_whole_table(html, limits_table(result));
    }
    if (result->seeds > 0) {
        append_violations(&page);
        append_faults(&page);
        append_timings(&page);
        append_run(&page);
    }
    append_setup(&page);
    return page_end(html);
}
