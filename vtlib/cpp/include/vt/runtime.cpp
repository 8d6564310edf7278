// The process's end of the channel to Python. It writes lines of JSON, each a list of messages, and reads plain bytes.
// A message is [site, result, arguments...]. A site is spelled out the first time, and numbered from then on.
#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdarg.h>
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
int64_t blocks;

namespace {

constexpr size_t BATCH_BYTES = 4096, LONGEST_MESSAGE = 1 << 20;
constexpr int SITES = 1 << 14, MOST_CORES = 1 << 18, MOST_ARRAYS = 1 << 16;
// Arrays lie far apart, so that even an offset that has wrapped round is nearest to the array that it started from.
constexpr uintptr_t FIRST_ARRAY = uintptr_t(1) << 44, ARRAY_PITCH = uintptr_t(1) << 37;

char batch[BATCH_BYTES + LONGEST_MESSAGE];
size_t length, complete;
int handles, site_count;
struct Site {
    const char *python, *cpp, *file;
    int line, number;
} sites[SITES];
struct Array {
    void* start;
    size_t size;
} arrays[MOST_ARRAYS];
pid_t cores[MOST_CORES];
int core_count;
volatile sig_atomic_t idle_ticks;

int setting(const char* name) {
    const char* value = getenv(name);
    if (!value) fputs("This program runs only under vtlib.\n", stderr), _exit(2);
    return atoi(value);
}

int& channel() {
    static int socket = setting("VTLIB_CHANNEL");
    return socket;
}

void end_cores() {
    for (int i = 0; i < core_count; i++) kill(cores[i], SIGKILL);
    while (core_count) waitpid(cores[--core_count], nullptr, 0);
}

[[noreturn]] void hang_up() { end_cores(), _exit(1); }

void append(const char* text, size_t size) {
    if (length + size > sizeof batch - 2) abort();
    memcpy(batch + length, text, size), length += size;
}
void append(const char* text) { append(text, strlen(text)); }

void separate() {
    if (!length) append("[");
    else if (!strchr("[{:", batch[length - 1])) append(",");
}

void flush() {
    if (!length) return;
    batch[length++] = ']', batch[length++] = '\n';
    for (size_t sent = 0; sent < length;) {
        ssize_t count = write(channel(), batch + sent, length - sent);
        if (count < 0 && errno != EINTR) hang_up();
        if (count > 0) sent += count;
    }
    length = complete = 0;
}

// Returns the descriptor that came with the bytes, or -1.
int receive_with_descriptor(void* data, size_t size) {
    flush();
    int descriptor = -1;
    for (iovec rest{data, size}; rest.iov_len;) {
        alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int))];
        msghdr message{};
        message.msg_iov = &rest, message.msg_iovlen = 1;
        message.msg_control = control, message.msg_controllen = sizeof control;
        ssize_t count = recvmsg(channel(), &message, 0);
        if (count < 0 && errno == EINTR) continue;
        if (count <= 0) hang_up();
        if (cmsghdr* header = CMSG_FIRSTHDR(&message)) memcpy(&descriptor, CMSG_DATA(header), sizeof(int));
        rest = {static_cast<char*>(rest.iov_base) + count, rest.iov_len - count};
    }
    return descriptor;
}

void append_item(const char* names, int index) {
    while (index-- > 0 && names) names = strchr(names, ',') ? strchr(names, ',') + 1 : nullptr;
    if (!names) return append("UNKNOWN");
    names += strspn(names, " ");
    append(names, strcspn(names, ", ="));
}

void put_site(const Call& call) {
    size_t slot = (uintptr_t(call.python) * 31 + call.here.line * 2654435761u) % SITES;
    for (; sites[slot].python; slot = (slot + 1) % SITES) {
        const Site& it = sites[slot];
        if (it.python == call.python && it.cpp == call.cpp && it.file == call.here.file && it.line == call.here.line)
            return put_signed(it.number);
    }
    if (site_count < SITES / 2) sites[slot] = {call.python, call.cpp, call.here.file, call.here.line, site_count};
    site_count++;
    open('['), put_text(call.python), put_text(call.cpp);
    put_text(call.here.file), put_signed(call.here.line), put_text(call.here.function), close(']');
}

void on_signal(int number) {
    Here nowhere({}, "", 0, "");
    if (number != SIGVTALRM) fail(nowhere, "SIGNAL", strsignal(number));
    static int seconds = setting("VTLIB_IDLE_SECONDS");
    idle_ticks = idle_ticks + 1;
    if (idle_ticks > seconds * 10) fail(nowhere, "ENDLESS");
}

void die_with_parent() {
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
}

void become_core(int socket, const Core& which) {
    ::close(channel());
    channel() = socket, core = which, on_core = true;
    if (site_count) for (Site& it : sites) if (it.python) it = {};
    core_count = site_count = handles = 0;
    die_with_parent(), watch();
}

void forget_finished_cores() {
    int running = 0;
    for (int i = 0; i < core_count; i++)
        if (!waitpid(cores[i], nullptr, WNOHANG)) cores[running++] = cores[i];
    core_count = running;
}

__attribute__((constructor)) void start() {
    die_with_parent();
    setvbuf(stdout, nullptr, _IOLBF, 0);  // a crash must not swallow what was printed before it
}

}  // namespace

void open(char bracket) { separate(), append(&bracket, 1); }
void close(char bracket) { append(&bracket, 1); }
void put_key(const char* names, int index) { separate(), append("\""), append_item(names, index), append("\":"); }
void put_bool(bool value) { separate(), append(value ? "true" : "false"); }

void put_unsigned(uint64_t value) {
    char text[24];
    separate(), append(text, snprintf(text, sizeof text, "%llu", static_cast<unsigned long long>(value)));
}

void put_signed(int64_t value) {
    char text[24];
    separate(), append(text, snprintf(text, sizeof text, "%lld", static_cast<long long>(value)));
}

void put_real(double value) {
    char text[32];
    snprintf(text, sizeof text, "%.16e", value);
    separate(), append(isnan(value) ? "NaN" : !isinf(value) ? text : value > 0 ? "Infinity" : "-Infinity");
}

void put_text(const char* text) {
    separate(), append("\"");
    for (char escape[8]; *text; text++) {
        if (uint8_t(*text) >= ' ' && *text != '"' && *text != '\\') append(text, 1);
        else append(escape, snprintf(escape, sizeof escape, "\\u%04x", *text));
    }
    append("\"");
}

void put_member(const char* enumeration, const char* names, int index) {
    separate(), append("\""), append(enumeration), append("."), append_item(names, index), append("\"");
}

void put_bytes(const void* data, size_t size) {
    char digits[4];
    open('{'), put_key(""), put_text("bytes"), put_key("value"), append("\"");
    for (size_t i = 0; i < size; i++) append(digits, snprintf(digits, 4, "%02x", static_cast<const uint8_t*>(data)[i]));
    append("\"}");
}

void begin(const Call& call, int result) { idle_ticks = 0, open('['), put_site(call), put_signed(result); }

void end() {
    close(']'), complete = length;
    if (length > BATCH_BYTES) flush();
}

int new_handle() { return ++handles; }
void receive(void* data, size_t size) { receive_with_descriptor(data, size); }

Answer answer() {
    Answer it;
    receive(&it, sizeof it);
    return it;
}

int print(const char* format, ...) {
    char text[4096];
    va_list values;
    va_start(values, format);
    int count = on_core ? vsnprintf(text, sizeof text, format, values) : vprintf(format, values);
    va_end(values);
    if (on_core) send({Here({}, "", 0, ""), "!print"}, Text{text});
    return count;
}

void fail(const Here& here, const char* why, const char* detail) {
    length = complete;
    if (!on_core) fflush(nullptr);
    send({here, "!fail"}, Text{why}, Text{detail});
    flush(), hang_up();
}

void watch() {
    static char stack[1 << 16];  // the usual one may have overflowed
    stack_t spare{};
    spare.ss_sp = stack, spare.ss_size = sizeof stack;
    sigaltstack(&spare, nullptr);
    struct sigaction action {};
    action.sa_handler = on_signal, action.sa_flags = SA_ONSTACK | SA_RESTART;
    const int numbers[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGVTALRM};
    for (int number : numbers) sigaction(number, &action, nullptr);
    itimerval tenth{{0, 100000}, {0, 100000}};
    setitimer(ITIMER_VIRTUAL, &tenth, nullptr);
}

void Launch::serve() {
    fflush(nullptr);
    Core which;
    for (int socket; (socket = receive_with_descriptor(&which, sizeof which)) >= 0; ::close(socket)) {
        forget_finished_cores();
        pid_t id = fork();
        if (id == 0) return become_core(socket, which);
        if (id > 0) cores[core_count++] = id;
    }
    end_cores(), blocks = 0;
}

Launch::~Launch() {
    if (on_core) send({Here({}, "", 0, ""), "!end"}), flush(), fflush(stdout), _exit(0);
}

void* receive_array() {
    struct { uint64_t size, offset; } place;
    int file = receive_with_descriptor(&place, sizeof place);
    if (file < 0) return nullptr;
    int slot = 0;
    while (slot < MOST_ARRAYS - 1 && arrays[slot].start) slot++;
    void* wish = reinterpret_cast<void*>(FIRST_ARRAY + slot * ARRAY_PITCH);
    void* start = mmap(wish, place.size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    ::close(file);
    if (start == MAP_FAILED) fail(Here({}, "", 0, ""), "SIGNAL", strerror(errno));
    arrays[slot] = {start, size_t(place.size)};
    char* pointer = static_cast<char*>(start) + place.offset;
    send({Here(), "!mapped"}, uint64_t(uintptr_t(pointer)));
    return pointer;
}

void* allocate(const Here& here, size_t size) {
    send({here, "!allocate"}, size);
    return receive_array();
}

bool release(const Here& here, void* pointer) {
    for (Array& it : arrays) {
        if (!pointer || it.start != pointer) continue;
        munmap(it.start, it.size), it = {};
        send({here, "!release"}, uint64_t(uintptr_t(pointer)));
        return true;
    }
    return false;
}

// The compiler's own checks call these, with the line. The sanitizer's library is not linked.
struct Checked {
    const char* file;
    uint32_t line;
};
extern "C" void __ubsan_handle_divrem_overflow(Checked* at) { fail(Here({}, at->file, at->line, ""), "DIVISION"); }
extern "C" void __ubsan_handle_out_of_bounds(Checked* at) { fail(Here({}, at->file, at->line, ""), "INDEX"); }

}  // namespace vt
