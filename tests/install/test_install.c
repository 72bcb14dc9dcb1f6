/* `make install` gives a locksim that needs nothing from the checkout. */
#include "tests/support/run.h"

/* With -o, make takes the programs as they are, whatever flags they were built with. */
#define MAKE                                                                                       \
    "MAKEFLAGS= make -s -C '%s' BUILD=" BUILD_FOLDER " -o " BUILD_FOLDER "/locksim "               \
    "DESTDIR=\"$PWD/stage\" PREFIX='/my tools' "

static void an_installed_tree_is_whole_and_can_be_moved(void **state)
{
    struct sandbox *box = *state;
    assert_shell(box, 0, "umask 077; " MAKE "install-locksim", box->top);
    assert_shell(box, 0, "mv 'stage/my tools' moved && rm scenarios");
    assert_shell(box, 0, "find -L moved ! -perm -o=r; find moved -lname '/*' -o -xtype l");
    assert_string_equal(box->out, "");

    assert_shell(box, 0,
                 "moved/bin/locksim run moved/share/locksim/scenarios/basics/pause-unfenced.yaml "
                 "--set lock.use=fenced --out out");
    assert_contains(sandbox_read(box, "out/report.html"), "<svg");
    assert_true(sandbox_has(box, "moved/share/locksim/scenarios/gauntlet.yaml"));
    assert_true(sandbox_has(box, "moved/share/doc/locksim/docs/commands.md"));
    assert_contains(sandbox_read(box, "moved/share/man/man1/locksim.1"), ".TH LOCKSIM 1");
    assert_contains(sandbox_read(box, "moved/share/bash-completion/completions/locksim"), "merge");
    assert_contains(sandbox_read(box, "moved/share/locksim/scenario.schema.json"), "$schema");
}

static void uninstall_leaves_no_file(void **state)
{
    struct sandbox *box = *state;
    assert_shell(box, 0, MAKE "install-locksim", box->top);
    assert_shell(box, 0, MAKE "uninstall-locksim && find stage ! -type d", box->top);
    assert_string_equal(box->out, "");
}

static void the_tarball_has_all_that_make_asks_for(void **state)
{
    struct sandbox *box = *state;
    assert_shell(box, 0, "MAKEFLAGS= make -s -C '%s' dist BUILD=\"$PWD\"", box->top);
    assert_shell(box, 0,
                 "tar xzf locksim-" LOCKSIM_VERSION ".tar.gz && cd locksim-" LOCKSIM_VERSION
                 " && test -x .ci/packages && test ! -e .git && test ! -e build && "
                 "MAKEFLAGS= make --dry-run install run-tests");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(an_installed_tree_is_whole_and_can_be_moved),
        sandbox_test(uninstall_leaves_no_file),
        sandbox_test(the_tarball_has_all_that_make_asks_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
