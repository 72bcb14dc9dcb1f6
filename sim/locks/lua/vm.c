#include "sim/locks/lua/vm.h"

#include <setjmp.h>
#include <signal.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

/* Lua shortens long file names in its messages, so it gets this one and we put the real one in. */
#define CHUNK "script"

#define MAX_INSTRUCTIONS 20000000
#define INSTRUCTIONS_PER_MICROSECOND 100
#define HOOK_INSTRUCTIONS 1000
#define RESUME_INSTRUCTIONS 200
#define BYTES_PER_INSTRUCTION 64
#define MAX_MEGABYTES 32
#define MAX_CPU_SECONDS 3

/* Precedes each allocation, so that a state can be freed whatever it was in the middle of. */
struct block {
    alignas(max_align_t) struct block *previous;
    struct block *next;
    uint64_t serial;
};

struct vm {
    lua_State *state;
    const char *file;
    struct block blocks;
    uint64_t serial;
    size_t used_bytes;
    size_t allowed_bytes;
    int64_t resumed_us;
    int64_t instructions; /* more than a real processor could have run by then */
    int64_t speed;        /* that processor's, in instructions per microsecond */
    lua_State *running;
    sigjmp_buf escape;
    GError *error;
};

/* For the signal handler. A process runs its scripts on one thread. */
static struct vm *volatile current;
static volatile sig_atomic_t cpu_seconds;
static volatile sig_atomic_t allocating;

static struct vm *vm_of(lua_State *lua)
{
    void *vm = NULL;
    lua_getallocf(lua, &vm);
    return vm;
}

static int current_line(lua_State *lua)
{
    lua_Debug frame;
    for (int level = 0; lua_getstack(lua, level, &frame); level++) {
        if (lua_getinfo(lua, "l", &frame) && frame.currentline > 0) {
            return frame.currentline;
        }
    }
    return 1;
}

GError *vm_mistake(lua_State *lua, const char *message)
{
    const char *file = vm_of(lua)->file;
    if (g_str_has_prefix(message, CHUNK ":")) {
        return error_new(ERROR_INPUT, "%s%s", file, message + strlen(CHUNK));
    }
    return error_new(ERROR_INPUT, "%s:%d: %s", file, current_line(lua), message);
}

void vm_abort(lua_State *lua, const char *format, ...)
{
    current = NULL;
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    struct vm *vm = vm_of(lua);
    vm->error = vm_mistake(lua, message);
    siglongjmp(vm->escape, 1);
}

void vm_charge(lua_State *lua, int64_t instructions)
{
    struct vm *vm = vm_of(lua);
    vm->instructions += instructions;
    if (vm->instructions > MAX_INSTRUCTIONS) {
        vm_abort(lua,
                 "endless loop: %d million instructions ran while little or no time passed (it "
                 "passes only in calls that wait, such as sleep)",
                 MAX_INSTRUCTIONS / 1000000);
    }
}

static noreturn void out_of_memory(lua_State *lua)
{
    vm_abort(lua, "out of memory: a client's script may keep %d MB", MAX_MEGABYTES);
}

static void check_bounds(lua_State *lua, lua_Debug *frame)
{
    (void)frame;
    const struct vm *vm = vm_of(lua);
    if (lua_gethookcount(lua) != HOOK_INSTRUCTIONS) {
        lua_sethook(lua, check_bounds, LUA_MASKCOUNT, HOOK_INSTRUCTIONS);
        lua_gc(lua, LUA_GCCOLLECT);
        if (vm->used_bytes > vm->allowed_bytes) {
            out_of_memory(lua);
        }
    }
    vm_charge(lua, HOOK_INSTRUCTIONS);
}

/* Garbage may take as much again as the limit. Past that the next instruction collects it and
 * judges, unless a single call asks for so much that it cannot wait. */
static void watch_growth(struct vm *vm, size_t more_bytes)
{
    if (more_bytes > 4 * vm->allowed_bytes || vm->used_bytes > 4 * vm->allowed_bytes) {
        out_of_memory(vm->running);
    }
    if (vm->used_bytes + more_bytes > 2 * vm->allowed_bytes) {
        lua_sethook(vm->running, check_bounds, LUA_MASKCOUNT, 1);
    }
    vm->instructions += (int64_t)(more_bytes / BYTES_PER_INSTRUCTION);
}

static void *allocate(void *context, void *memory, size_t old_size, size_t size)
{
    struct vm *vm = context;
    struct block *block = memory != NULL ? (struct block *)memory - 1 : NULL;
    old_size = memory != NULL ? old_size : 0;
    if (size > old_size && vm->running != NULL) {
        watch_growth(vm, size - old_size);
    }
    allocating = true;
    vm->used_bytes += size - old_size;
    if (block != NULL) {
        block->previous->next = block->next;
        block->next->previous = block->previous;
    }
    if (size == 0) {
        g_clear_pointer(&block, g_free);
    } else {
        block = g_realloc(block, sizeof *block + size);
        *block = (struct block){&vm->blocks, vm->blocks.next, ++vm->serial};
        block->next->previous = block;
        vm->blocks.next = block;
    }
    allocating = false;
    return block != NULL ? block + 1 : NULL;
}

/* Instructions aren't counted inside a library call, and a pattern can backtrack for years. */
static void cpu_second_passed(int signal_number)
{
    (void)signal_number;
    if (current != NULL && ++cpu_seconds > MAX_CPU_SECONDS && !allocating) {
        siglongjmp(current->escape, 1);
    }
}

static void watch_cpu_time(void)
{
    static pid_t watched; /* a forked child inherits no timer */
    if (watched != getpid()) {
        watched = getpid();
        struct sigaction action = {.sa_handler = cpu_second_passed,
                                   .sa_flags = SA_RESTART | SA_NODEFER};
        sigaction(SIGVTALRM, &action, NULL);
        setitimer(ITIMER_VIRTUAL, &(struct itimerval){{1, 0}, {1, 0}}, NULL);
    }
}

struct vm *vm_new(const char *file, int threads)
{
    watch_cpu_time();
    struct vm *vm = g_new0(struct vm, 1);
    vm->file = file;
    vm->speed = (int64_t)threads * INSTRUCTIONS_PER_MICROSECOND;
    vm->blocks.previous = vm->blocks.next = &vm->blocks;
    vm->allowed_bytes = (size_t)MAX_MEGABYTES << 20;
    vm->state = lua_newstate(allocate, vm);
    lua_sethook(vm->state, check_bounds, LUA_MASKCOUNT, HOOK_INSTRUCTIONS);
    return vm;
}

void vm_free(struct vm *vm)
{
    for (struct block *block = vm->blocks.next; block != &vm->blocks;) {
        struct block *next = block->next;
        g_free(block);
        block = next;
    }
    g_free(vm);
}

lua_State *vm_state(const struct vm *vm)
{
    return vm->state;
}

bool vm_load(lua_State *lua, const char *text, GError **error)
{
    text += g_str_has_prefix(text, "\xEF\xBB\xBF") ? 3 : 0;
    text += g_str_has_prefix(text, "#!") ? strcspn(text, "\n") : 0;
    if (luaL_loadbufferx(lua, text, strlen(text), "=" CHUNK, "t") != LUA_OK) {
        g_propagate_error(error, vm_mistake(lua, lua_tostring(lua, -1)));
        return false;
    }
    return true;
}

static int resume(struct vm *vm, int argument_count)
{
    if (sigsetjmp(vm->escape, 0) != 0) {
        return LUA_ERRRUN;
    }
    cpu_seconds = 0;
    current = vm;
    int result_count = 0;
    int status = lua_resume(vm->running, NULL, argument_count, &result_count);
    if (status != LUA_OK && status != LUA_YIELD) {
        vm_abort(vm->running, "%s", lua_tostring(vm->running, -1));
    }
    return status;
}

int vm_resume(lua_State *lua, int argument_count, int64_t now_us, GError **error)
{
    struct vm *vm = vm_of(lua);
    int64_t elapsed_us = MIN(now_us - vm->resumed_us, MAX_INSTRUCTIONS);
    vm->resumed_us = now_us;
    vm->instructions += elapsed_us > 0 ? -elapsed_us * vm->speed : RESUME_INSTRUCTIONS;
    vm->instructions = MAX(vm->instructions, 0);
    vm->running = lua;
    int status = resume(vm, argument_count);
    current = NULL;
    vm->running = NULL;
    if (status == LUA_ERRRUN) {
        *error = vm->error != NULL ? g_steal_pointer(&vm->error)
                                   : vm_mistake(lua, "endless loop: it computed for " G_STRINGIFY(
                                                         MAX_CPU_SECONDS) " s without waiting");
    }
    return status;
}

void vm_allow(lua_State *lua, size_t bytes)
{
    vm_of(lua)->allowed_bytes += bytes;
}

uint64_t vm_serial(lua_State *lua, int index)
{
    if (lua_iscfunction(lua, index)) {
        /* Most are not allocated, but their distances within the program are fixed. */
        uintptr_t address = (uintptr_t)lua_tocfunction(lua, index);
        uintptr_t from_ours = address - (uintptr_t)vm_serial;
        uintptr_t from_luas = address - (uintptr_t)lua_newstate;
        return llabs((long long)from_ours) < llabs((long long)from_luas) ? from_ours : from_luas;
    }
    return ((const struct block *)lua_topointer(lua, index) - 1)->serial;
}
