/* The installed library, used from outside the checkout with pkg-config alone. It is built against
 * whichever hiredis PKG_CONFIG_PATH leads to. */
#include "tests/support/fleet.h"
#include "tests/support/run.h"

static struct sandbox *box;
static struct fleet *fleet;

/* The copy has no simulator in it, and its pkg-config knows only the library's own packages. */
static int install(void **state)
{
    (void)state;
    sandbox_setup((void **)&box);
    fleet = fleet_new();
    fleet_single(fleet);
    sandbox_write(box, "bare-pkg-config",
                  "#!/bin/sh\n"
                  "case \"$*\" in *glib*|*sqlite*|*yaml*|*lua*|*uv*|*jansson*)\n"
                  "    echo \"asked for $*\" >&2; exit 1;;\n"
                  "esac\n"
                  "exec pkg-config \"$@\"\n");
    assert_shell(box, 0,
                 "unset MAKEFLAGS MFLAGS MAKELEVEL SANITIZE BUILD CFLAGS; "
                 "chmod +x bare-pkg-config && mkdir source && "
                 "cp -r '%s/Makefile' '%s/lib' source && mkdir source/sim source/reports && "
                 "make -s -C source install-lib PKG_CONFIG=$PWD/bare-pkg-config "
                 "PREFIX=$PWD/usr DESTDIR=$PWD/staged && mv staged$PWD/usr usr && "
                 "cp source/lib/examples/hold.c . && rm -r source",
                 box->top, box->top);
    assert_string_equal(box->err, "");
    const char *given = g_getenv("PKG_CONFIG_PATH");
    sandbox_setenv(box, "PKG_CONFIG_PATH",
                   fleet_text(fleet, "%s/usr/lib/pkgconfig:%s", box->folder, given ? given : ""));
    assert_shell(box, 0, "printf %%s $PWD/usr/lib:$(pkg-config --variable=libdir hiredis)");
    sandbox_setenv(box, "LD_LIBRARY_PATH", box->out);
    return 0;
}

static int remove_all(void **state)
{
    (void)state;
    fleet_free(fleet);
    return sandbox_teardown((void **)&box);
}

static void hold_builds_against_the_shared_library(void **state)
{
    (void)state;
    assert_shell(box, 0,
                 "cc -std=c99 -Wall -Wextra -pedantic -Werror hold.c "
                 "$(pkg-config --cflags --libs watchlock) -o shared && ./shared %s orders 0 && "
                 "readelf -d shared",
                 fleet->url);
    assert_contains(box->out, "[libwatchlock.so.0]");
}

static void hold_builds_against_the_static_library(void **state)
{
    (void)state;
    assert_shell(box, 0,
                 "cc hold.c usr/lib/libwatchlock.a -Wl,--as-needed "
                 "$(pkg-config --static --cflags --libs watchlock) -o static && "
                 "./static %s orders 0 && readelf -d static",
                 fleet->url);
    assert_null(strstr(box->out, "libwatchlock"));
}

static void the_header_serves_cpp(void **state)
{
    (void)state;
    sandbox_write(box, "user.cpp",
                  "#include <watchlock.h>\n"
                  "int main() {\n"
                  "    wl_options options{};\n"
                  "    wl_client *client;\n"
                  "    return wl_open(&options, &client, nullptr) != WL_INVALID;\n"
                  "}\n");
    assert_shell(box, 0,
                 "c++ -std=c++11 -Wall -Wextra -pedantic -Werror user.cpp "
                 "$(pkg-config --cflags --libs watchlock) -o user && ./user");
}

static void both_libraries_export_what_the_header_declares_and_no_more(void **state)
{
    (void)state;
    assert_shell(box, 0, "grep -oP '^\\w.*\\K\\bwl_\\w+(?=\\()' usr/include/watchlock.h | sort");
    const char *declared = box->out;
    assert_contains(declared, "wl_lock\n");
    assert_shell(box, 0, "nm -D --defined-only -j usr/lib/libwatchlock.so | sort");
    assert_string_equal(box->out, declared);
    assert_shell(box, 0, "nm -g --defined-only -j usr/lib/libwatchlock.a | sort");
    assert_string_equal(box->out, declared);
}

static void it_calls_nothing_that_prints_or_exits(void **state)
{
    (void)state;
    assert_shell(box, 1,
                 "nm -u -j usr/lib/libwatchlock.a | "
                 "grep -xE '(__)?(v?[fd]?printf|f?puts|fwrite|perror|syslog|_?exit|std(out|err)|"
                 "signal|sigaction|raise)(_chk)?'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hold_builds_against_the_shared_library),
        cmocka_unit_test(hold_builds_against_the_static_library),
        cmocka_unit_test(the_header_serves_cpp),
        cmocka_unit_test(both_libraries_export_what_the_header_declares_and_no_more),
        cmocka_unit_test(it_calls_nothing_that_prints_or_exits),
    };
    return cmocka_run_group_tests(tests, install, remove_all);
}
