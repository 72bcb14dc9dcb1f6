#include "reports/story/story.h"

#include <inttypes.h>
#include <string.h>

#include "reports/reports.h"
#include "reports/story/causes.h"
#include "reports/story/words.h"
#include "reports/table.h"
#include "reports/text.h"
#include "sim/scenario/duration.h"

enum { REMEDY_COLUMNS = 80 };

static void line_clear(void *line)
{
    g_free(((struct story_line *)line)->text);
}

static void story_free(void *data)
{
    struct story *story = data;
    g_array_unref(story->lines);
    g_free(story);
}

static void add_line(struct story *story, int64_t t_us, GString *text, bool is_violation)
{
    struct story_line line = {t_us, g_string_free(text, FALSE), is_violation};
    const struct story_line *last =
        story->lines->len > 0
            ? &g_array_index(story->lines, struct story_line, story->lines->len - 1)
            : NULL;
    if (last != NULL && last->t_us == t_us && strcmp(last->text, line.text) == 0) {
        line_clear(&line);
    } else {
        g_array_append_val(story->lines, line);
    }
}

/* In a quorum one call acts on several nodes, and makes one line. Returns those nodes. */
static uint64_t gather_nodes(struct tale *tale, const struct note *first)
{
    const struct event *event = &first->event;
    if (place_count(tale->scenario) == 1 || event->kind > EVENT_INHERIT) {
        return 0;
    }
    uint64_t nodes = 0;
    for (struct note *note = tale->notes; note < tale->notes + tale->count; note++) {
        if (note >= first && note->told && note->event.kind == event->kind &&
            note->event.actor == event->actor && note->owner.client == first->owner.client &&
            !took_long(tale->scenario, event->client, event->t_us, note->event.t_us)) {
            nodes |= UINT64_C(1) << (note->event.node % 64);
            note->told = false;
        }
    }
    return nodes;
}

static void add_told_lines(struct story *story, struct tale *tale, int from, int to)
{
    for (const struct note *note = &tale->notes[from]; note < &tale->notes[to]; note++) {
        if (note->told) {
            GString *text = g_string_new(NULL);
            append_note(text, tale, note, gather_nodes(tale, note));
            add_line(story, note->event.t_us, text, false);
        }
    }
}

/* Frees the excerpt. */
static void write_story(struct story *story, struct excerpt *excerpt)
{
    const struct violation *violation = &story->violation;
    g_autoptr(GArray) notes = excerpt_finish(excerpt);
    struct tale tale = {.scenario = story->scenario,
                        .violation = violation,
                        .subject = {violation->client, violation->thread},
                        .other = {violation->other_client, violation->other_thread},
                        .notes = (struct note *)notes->data,
                        .count = (int)notes->len};
    while (tale.start < tale.count && tale.notes[tale.start].event.t_us <= violation->start_us) {
        tale.start++;
    }
    tell_causes(&tale);
    story->remedy = violation_remedy(&tale);

    add_told_lines(story, &tale, 0, tale.start);
    GString *text = g_string_new(properties[violation->property].name);
    g_string_append(text, ": ");
    append_sentence(text, &tale, violation_sentence(&tale));
    add_line(story, violation->start_us, text, true);
    add_told_lines(story, &tale, tale.start, tale.count);
}

struct search {
    struct history *history;
    int index;
    struct story_choice choice; /* counted down */
    GPtrArray *stories;
};

static bool chooses(struct story_choice *choice, enum property property)
{
    if (choice->total == 0 || (choice->properties & (1U << property)) == 0 || choice->skip-- > 0) {
        return false;
    }
    choice->total--;
    if (--choice->each[property] == 0) {
        choice->properties &= ~(1U << property);
    }
    return true;
}

static void feed_excerpts(void *context, const struct event *event)
{
    const GPtrArray *excerpts = context;
    for (guint i = 0; i < excerpts->len; i++) {
        excerpt_event(excerpts->pdata[i], event);
    }
}

static void begin_story(struct search *search, const struct violation *violation, int64_t seed,
                        GPtrArray *excerpts)
{
    const struct scenario *scenario = history_entry(search->history, search->index)->scenario;
    struct story *story = g_new(struct story, 1);
    *story = (struct story){scenario, *violation, seed,
                            g_array_new(FALSE, FALSE, sizeof(struct story_line)), NULL};
    g_array_set_clear_func(story->lines, line_clear);
    g_ptr_array_add(search->stories, story);
    g_ptr_array_add(excerpts, excerpt_new(scenario, violation));
}

static bool search_run(void *context, const struct run_record *record, GError **error)
{
    struct search *search = context;
    g_autoptr(GPtrArray) excerpts = g_ptr_array_new();
    guint first = search->stories->len;
    for (int silent = 0; record->kept && silent <= 1; silent++) {
        for (size_t i = 0; i < record->violation_count; i++) {
            enum property property = record->violations[i].property;
            if ((property == PROPERTY_SILENT_LOSS) == silent &&
                chooses(&search->choice, property)) {
                begin_story(search, &record->violations[i], record->seed, excerpts);
            }
        }
    }
    bool read = excerpts->len == 0 || history_events(search->history, search->index, record,
                                                     (struct sink){feed_excerpts, excerpts}, error);
    for (guint i = 0; i < excerpts->len; i++) {
        write_story(search->stories->pdata[first + i], excerpts->pdata[i]);
    }
    return read && search->choice.total > 0 && search->choice.properties != 0;
}

GPtrArray *stories_find(struct history *history, int index, struct story_choice choice,
                        GError **error)
{
    g_autoptr(GPtrArray) stories = g_ptr_array_new_with_free_func(story_free);
    struct search search = {history, index, choice, stories};
    bool read = choice.properties == 0 ||
                history_runs(history, index, choice.seeds, search_run, &search, error);
    return read ? g_steal_pointer(&stories) : NULL;
}

void append_story(GString *out, const struct story *story, bool colour)
{
    const struct violation *violation = &story->violation;
    g_autofree char *title = g_strdup_printf(
        "%s in %s, seed %" PRId64 ", on lock \"%s\"", properties[violation->property].name,
        story->scenario->name, story->seed, story->scenario->locks[violation->lock].name);
    append_toned(out, title, TONE_STRONG, colour);
    g_string_append(out, "\n\n");

    const struct story_line *lines = (const struct story_line *)story->lines->data;
    int width = (int)strlen(duration_stamp(lines[story->lines->len - 1].t_us).text);
    for (const struct story_line *line = lines; line < lines + story->lines->len; line++) {
        g_autofree char *text = g_strdup_printf("%c %*s  %s", line->is_violation ? '!' : ' ', width,
                                                duration_stamp(line->t_us).text, line->text);
        append_toned(out, text, line->is_violation ? TONE_BAD : TONE_PLAIN, colour);
        g_string_append_c(out, '\n');
    }
    g_autofree char *remedy = g_strconcat("Remedy: ", story->remedy, NULL);
    g_string_append_c(out, '\n');
    append_wrapped(out, remedy, "", REMEDY_COLUMNS);
}

char *first_story(struct history *history, const struct results *results, int index, bool colour,
                  GError **error)
{
    const struct result *result = &results->of[index];
    struct story_choice choice = {.seeds = {result->telling_seed, result->telling_seed},
                                  .properties = result_unexpected(result),
                                  .total = 1};
    g_autoptr(GPtrArray) stories = stories_find(history, index, choice, error);
    if (stories == NULL) {
        return NULL;
    }
    GString *out = g_string_new(NULL);
    if (stories->len > 0) {
        append_story(out, stories->pdata[0], colour);
    }
    return g_string_free(out, FALSE);
}
