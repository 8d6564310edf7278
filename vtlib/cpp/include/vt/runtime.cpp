// The process's end of the channel to Python. It writes lines of JSON, each a list of messages, and reads plain bytes.
// A message is ["python|cpp|statements", result, arguments...]. The statements are the call stack, outermost first.
#include <dlfcn.h>
#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include "relay.h"

namespace vt {

Core core;
bool on_core;
uint64_t tiling_key;

namespace {

constexpr size_t BATCH_BYTES = 4096, LONGEST_MESSAGE = 1 << 20;
char batch[BATCH_BYTES + LONGEST_MESSAGE];
size_t length, complete;
int handles;
pid_t cores[1 << 18];
int core_count;
volatile sig_atomic_t idle_ticks;

int setting(Name name) {
    if (const char* value = getenv(name)) return atoi(value);
    fputs("This program runs only under vtlib.\n", stderr);
    _exit(2);
}

int& channel() {
    static int socket = setting("VTLIB_CHANNEL");
    return socket;
}

void kill_cores() {
    for (int i = 0; i < core_count; i++) kill(cores[i], SIGKILL);
    while (core_count) waitpid(cores[--core_count], nullptr, 0);
}

[[noreturn]] void hang_up() {
    kill_cores();
    _exit(1);
}

template <class... Values>
void append(const char* format, Values... values) {
    length += snprintf(batch + length, sizeof batch - length, format, values...);
    if (length >= sizeof batch) abort();
}

const char* separator() { return !length ? "[" : batch[length - 1] == '[' ? "" : ","; }

void flush() {
    if (length) append("]\n");
    for (size_t sent = 0; sent < length;) {
        ssize_t count = write(channel(), batch + sent, length - sent);
        if (count < 0 && errno != EINTR) hang_up();
        if (count > 0) sent += count;
    }
    length = complete = 0;
}

// Returns the descriptor that came with the bytes, or -1.
int receive(void* data, size_t size) {
    flush();
    int descriptor = -1;
    for (iovec rest{data, size}; rest.iov_len;) {
        alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int))];
        msghdr message{nullptr, 0, &rest};
        message.msg_iovlen = 1;
        message.msg_control = control;
        message.msg_controllen = sizeof control;
        ssize_t count = recvmsg(channel(), &message, 0);
        if (count < 0 && errno == EINTR) continue;
        if (count <= 0) hang_up();
        if (cmsghdr* header = CMSG_FIRSTHDR(&message)) memmove(&descriptor, CMSG_DATA(header), sizeof(int));
        rest = {static_cast<char*>(rest.iov_base) + count, rest.iov_len - count};
    }
    return descriptor;
}

void on_signal(int number) {
    if (number != SIGPROF) fail("signal", strsignal(number));
    idle_ticks = idle_ticks + 1;
    if (idle_ticks > setting("VTLIB_IDLE_SECONDS") * 10) fail("idle");
}

void die_with_parent() {
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
}

__attribute__((constructor)) void start() {
    die_with_parent();
    setvbuf(stdout, nullptr, _IOLBF, 0);  // a crash must not swallow what was printed before it
}

struct {
    Name id;
    void* function;
} kernels[1 << 12];
int kernel_count;

}  // namespace
}  // namespace vt

#include "hooks.h"

namespace vt {

void open() { append("%s[", separator()); }
void close() { append("]"); }
void put_whole(const char* format, uintmax_t bits) { append(format, separator(), bits); }

void put_real(double value) {
    append(isnan(value) ? "%sNaN" : !isinf(value) ? "%s%.16e" : value > 0 ? "%sInfinity" : "%s-Infinity", separator(), value);
}

void put_text(const char* text) {
    append("%s\"", separator());
    for (; *text; text++) append(uint8_t(*text) < ' ' || strchr("\"\\", *text) ? "\\u%04x" : "%c", *text);
    append("\"");
}

void begin(const Call& call, int result) {
    send_store();
    send_statements();
    if (*call.python != '!' || result) idle_ticks = 0;
    append("%s[\"%s|%s|", separator(), call.python, call.cpp);
    for (int i = host_depth + 1; i <= depth && i < DEEPEST; i++)
        if (stack[i]) append("%d ", stack[i]);
    append("\",%d", result);
}

void end() {
    close();
    complete = length;
    if (length > BATCH_BYTES) flush();
}

int new_handle() { return ++handles; }

Answer answer() {
    Answer given;
    receive(&given, sizeof given);
    return given;
}

void* answer_bytes() {
    size_t size = answer().whole;
    void* bytes = size ? malloc(size) : nullptr;
    receive(bytes, size);
    return bytes;
}

int print(const char* format, ...) {
    char text[4096];
    va_list values;
    va_start(values, format);
    int count = on_core ? vsnprintf(text, sizeof text, format, values) : vprintf(format, values);
    va_end(values);
    if (on_core) send("!print", text);
    return count;
}

void fail(Name why, const char* detail) {
    length = complete;
    if (!on_core) fflush(nullptr);
    send("!fail", why, detail);
    flush();
    hang_up();
}

void watch() {
    static char spare[1 << 16];  // the usual stack may have overflowed
    stack_t other{spare};
    other.ss_size = sizeof spare;
    sigaltstack(&other, nullptr);
    struct sigaction action {};
    action.sa_handler = on_signal;
    action.sa_flags = SA_ONSTACK | SA_RESTART;
    const int numbers[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGPROF};
    for (int number : numbers) sigaction(number, &action, nullptr);
    itimerval tenth{{0, 100000}, {0, 100000}};
    setitimer(ITIMER_PROF, &tenth, nullptr);
    most_turns = FEW_TURNS;
}

bool fork_cores() {
    fflush(nullptr);
    for (int socket; (socket = receive(&core, sizeof core)) >= 0; ::close(socket)) {
        int running = 0;
        for (int i = 0; i < core_count; i++)
            if (!waitpid(cores[i], nullptr, WNOHANG)) cores[running++] = cores[i];
        core_count = running;
        if (pid_t id = fork()) {
            if (id > 0) cores[core_count++] = id;
            continue;
        }
        ::close(channel());
        channel() = socket;
        core_count = 0;
        host_depth = depth;
        drop_pages();  // a core reaches GM only through the engine
        die_with_parent();
        watch();
        return on_core = true;
    }
    kill_cores();
    return false;
}

bool enter_kernel() {
    static int entries;
    if (entries++) fail("nested launch");
    return false;
}

void end_core() {
    send("!end");
    flush();
    _exit(0);
}

bool list_kernel(Name id, void* function) {
    kernels[kernel_count++] = {id, function};
    return true;
}

void* kernel_for_core(Name id) {
    const char* library = getenv("VTLIB_CUBE_LIBRARY");
    if (core.is_cube && *library && !dlopen(library, RTLD_NOW)) fail("signal", dlerror());
    while (strcmp(kernels[kernel_count - 1].id, id)) kernel_count--;
    return kernels[kernel_count - 1].function;
}

void* allocate(size_t size) {
    send("!allocate", size);
    void* start;
    int file = receive(&start, sizeof start);
    if (file < 0) return nullptr;
    if (mmap(start, size + !size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0) != start) fail("signal", strerror(errno));
    ::close(file);
    return start;
}

bool release(void* pointer) {
    size_t size = ask("!release", pointer);
    return size && !munmap(pointer, size);
}

}  // namespace vt
