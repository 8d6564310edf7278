"""What the C++ front end says of its own. Findings are the engine's."""

from vtlib.messages.message import Words


class Building(Words):
    NO_COMPILER = "C++ needs a compiler, and this machine has none. To get one, run: {command}"
    BAD_CXX = "CXX is {value!r}, which is not a program on this machine. Correct it, or unset it."
    NEEDS_POSIX = (
        "C++ runs on Linux and macOS. On Windows, install vtlib inside WSL. To get WSL, run: wsl --install"
    )
    COMPILING = "Compiling C++"
    FIRST_BUILD = "Compiling C++ (zig's first build also makes its C++ library, which takes some minutes)"
    NOT_TEXT = "{file} is not UTF-8 or GBK text. If it is C++, save it as UTF-8."
    NOT_A_SOURCE = "source must be a Path or the text of C++ code, not {value}"
    BAD_DEFINE = "{text!r} cannot be defined: a macro's name is an identifier, and its value is one line"
    NO_FOLDER = "{folder} is given as a folder of headers, and is not a folder"
    NO_HEADER = "there is no header {name}. If it is yours, name its folder with -I or includes=."
    LACKS = "{name} is not emulated. course/reference/cpp.md lists what is."
    LACKS_OR_MISSPELLED = (
        "AscendC::{name} is misspelled, or is not emulated. {guess} course/reference/cpp.md lists what is."
    )
    UNDECLARED = (
        "{name} is not declared. {guess} "
        "If it is the vendor's, it needs AscendC:: before it, or is not emulated."
    )
    GUESS = "Is it {name}?"
    INSIDE = "in {call}: {error}"
    MORE_ERRORS = "Further errors: {count}. They may follow from these."
    UNDEFINED = "{name} is declared, and no file defines it. Is a source file missing?"
    NO_MAIN = "there is no main. To run a kernel alone, load it in Python with vtlib.ascendc."
    COMPILER_FAILED = "the compiler failed:\n{output}"
    TWO_COMPILATIONS = (
        "{file} tells Cube and vector cores apart with {macro}, which is not emulated. "
        "Write `if ASCEND_IS_AIC` and `if ASCEND_IS_AIV`."
    )
    NO_ENTRY = "{file} has no kernel or tiling function called {name}. It has: {found}."
    NO_ENTRIES = "{file} has no kernel, which is a __global__ function, and no tiling function."
    NO_TILING_STRUCT = (
        "GET_TILING_DATA does not know its struct. Put REGISTER_TILING_DEFAULT(YourStruct) before it, "
        "or name the folder of the tiling header in includes=."
    )
    TEMPLATE_ARGUMENT = (
        '{name} is a template, and nothing says what {parameter} is. Load it as "{name}<...>".'
    )
    MAGIC_NAME = (
        "%%ascendc takes one name: a kernel's, a tiling function's or a header's, as in %%ascendc add_custom"
    )


class Arguments(Words):
    NOT_AN_ARRAY = "{name} is a pointer, so it takes a NumPy array, bytes or None, not {value}"
    WRONG_DTYPE = "{name} points to {wanted}, and the array is {given}"
    NOT_A_NUMBER = "{name} must be a number, not {value}. Check the order of the arguments"
    NOT_BYTES = "{name} is a struct, so it takes bytes, such as plan.pack(), not {value}"
    STRUCT_SIZE = "{name} is a struct of {wanted} B, and is given {given} B"
    NO_KEY = "{name} chooses its code with TILING_KEY_IS: pass tiling_key=, or give it a tiling function"
    NOT_A_SHAPE = "a tiling function takes arrays or shapes, such as (8, 2048), not {value}"
    NOT_A_TILING_FUNCTION = "tiled_by takes a tiling function, as vtlib.ascendc loads it, not {value}"
    ATTRIBUTE = "an attribute is a number, a bool, a string or a list of numbers, and {name} is {value}"
    CALLED = "{name} is a C++ kernel. Launch it with {name}[cores](...), or with vtlib.emulate"


class Running(Words):
    """`where` is a line, or `Running.AFTER`."""

    SIGNAL = (
        "{who} crashed {where}: {detail}. Look for a wild pointer, an index past an array or endless recursion. "
        "A pointer into UB is not emulated."
    )
    DIVISION = "{who} divides by zero {where}."
    INDEX = "{who} has an index past the end of a C++ array {where}."
    ENDLESS = "{who} was stopped {where}: it ran for {seconds} s without one call. Does a loop never end?"
    CHATTER = "{who} was stopped {where}: it passed {limit:,} calls. Does a loop never end?"
    ASSERTION = "{who} fails an assertion {where}. {detail}"
    EXITED = "{who} ended its process {where}. A kernel ends with return."
    NESTED_LAUNCH = (
        "{who} calls a kernel {where}. Only the host can: make that function a plain __aicore__ one."
    )
    ARGUMENT_COUNT = "{who} launches a kernel with too many or too few arguments {where}."
    NEEDS_ATTRIBUTE = "the operator requires its attribute {detail}: pass {detail}=..."
    ATTRIBUTE = "the operator has no attribute {detail}."
    NO_BLOCKS = (
        "{name} is launched with {blocks} blocks, and the chip takes 1 to {most}. "
        "Write {name}<<<blocks, nullptr, stream>>>(...)."
    )
    NO_BUFFER = (
        "{here}: {name} is used before it has a buffer. Call SetGlobalBuffer, AllocTensor or Get first."
    )
    NOT_IN_GM = (
        "{here}: {name} points to no array in GM. Its address is null, or the host's and not from aclrtMalloc, "
        "or its offset is wild."
    )
    SHORT_TILING = "{here}: the tiling struct has {wanted} B, and {name} holds {given} B"
    REFUSED = "{here}: {why}"
    FORM = "{here}: {name} is not emulated in this form. course/reference/cpp.md lists what is."
    TILING_FAILED = "{name} returned {status}, not GRAPH_SUCCESS"
    TILING_BLOCKS = (
        "{name} asks for {blocks} blocks, and the chip takes 1 to {most}. Call context->SetBlockDim."
    )
    TILING_DATA = (
        "{who} reads a tensor's values {where}. It can if the tensor is given as an array of at most 4 KiB."
    )
    POLLING = (
        "{here}: this core polls GM until another writes there, which is not emulated. "
        "Use SyncAll, or CrossCoreSetFlag and CrossCoreWaitFlag."
    )
    TILING_EXITED = "{name} ended its process. A tiling function ends with return."
    ON_HOST = "{here}: the host calls {name}, which only a kernel can"
    AT = "at {here}"
    AFTER = "after its call at {here}"
    AT_START = "before its first call"
    CORE = "core {index} of {name}"
    PROGRAM = "the program"
    PROGRAM_CRASHED = "the program crashed: {detail}"
    PROGRAM_FAILED = "the program ended with status {status}"
