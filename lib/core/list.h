/* A circular list inside its members, which can leave it without knowing its head. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct wl_list {
    struct wl_list *next;
    struct wl_list *previous;
};

#define WL_CONTAINER(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))

/* For a head, and for a member that is in no list. */
static inline void wl_list_init(struct wl_list *list)
{
    list->next = list->previous = list;
}

static inline bool wl_list_is_empty(const struct wl_list *list)
{
    return list->next == list;
}

static inline void wl_list_remove(struct wl_list *member)
{
    member->previous->next = member->next;
    member->next->previous = member->previous;
    wl_list_init(member);
}

/* Before the head is the end of the list. */
static inline void wl_list_insert_before(struct wl_list *place, struct wl_list *member)
{
    *member = (struct wl_list){place, place->previous};
    place->previous->next = member;
    place->previous = member;
}

typedef struct wl_list *wl_list_place;

/* The body must not remove members. */
#define WL_LIST_EACH(member, head)                                                                 \
    for (wl_list_place member = (head)->next; (member) != (head); (member) = (member)->next)
