"""Why `vtlib export`, `vtlib verify` and `vtlib plan` refuse what they are given."""

from vtlib.messages.message import Words


class Files(Words):
    MISSING = "{path} does not exist"
    NOT_A_FILE = "{path} is not a file"
    EMPTY = "{path} is empty"
    NOT_UTF8 = "{path} is not UTF-8 text; save it as UTF-8"
    NOT_PYTHON = "{path} is not valid Python: {why}, at line {line}"
    BAD_CELL = "code cell {number} of {path} is not valid Python: {why}"
    NOT_A_NOTEBOOK = "{path} is neither Python source nor a notebook"


class Sizes(Words):
    NOT_WHOLE = "{name} must be a whole number, such as 258112, 258,112 or 999x999, not {text!r}"
    HEXADECIMAL = "{name} is {text!r}, which could be hexadecimal or a shape; for the number, write {number}"
    SCENARIO = "scenario must be 0, 1, 2 or 3, not {text!r}"


class Plans(Words):
    NOT_FOR_A_VECTOR = "{option} does not apply to a vector plan"
    NOT_FOR_THE_CUBE = "{option} does not apply to a cube plan"
    ONE_FORMAT = "choose one of --json and --cpp"
    ONE_LENGTH = "a vector takes one length or shape, such as 258112 or 999x999; a matmul, M N K"
    THREE_SIZES = "a Cube plan takes three sizes, M N K or MxNxK, not {n}"
    GREEDY_OPTIONS = "the greedy search knows nothing of --cores or --b-transposed"
    READ_AS_A_NUMBER = "Read {text} as the one number {length}. For a shape, write {shape}."
    READ_AS_A_SHAPE = "Read {text} as a vector of {length} elements."
    OR_A_MATMUL = "Read {text} as a vector of {length} elements. For a matmul, put `cube` before it."


class Arrays(Words):
    DTYPES_DIFFER = "the dtypes differ: {dtypes}"
    SIZES_DIFFER = "the sizes differ: {output} holds {ours} {dtype} elements and {golden} {theirs}"
    SHAPES_DIFFER = "the shapes differ: {output} is {ours} and {golden} is {theirs}"
    BAD_NPY = "{path} is not a valid .npy file, or is cut short: {why}"
    PICKLED = "{path} holds pickled Python objects, which are never loaded; save an array of numbers"
    BAD_DTYPE = "{path} holds {dtype}, and only integers and floats of up to 64 bits are compared"
    TOO_LONG = "{path} is damaged: shape {shape} needs {needed} bytes, and it has {size}"
    RAGGED = "{path} has {size} bytes, which is not a whole number of {dtype} elements ({each} bytes each)"
    PACKED = "{path} is {kind}, not raw data; take the array out, and save it with np.save or tofile"
    TEXT = (
        "{path} is text, not raw data; load it with np.loadtxt, and save it with np.save or tofile. "
        "If it really is raw data, name it .bin and give its --dtype"
    )
    SCENARIO = "scenario {scenario} has {length} elements, and the files {files}"


class Exports(Words):
    NO_FILE = "name the .py file or the notebook that holds the kernel (see vtlib export --help)"
    NO_KERNEL = "{path} defines no kernel: no top-level function has @asc.jit above it"
    SEVERAL_KERNELS = "{path} defines several kernels; name one of {kernels}"
    NO_SUCH_KERNEL = "{path} defines no kernel named {name!r}; it has {kernels}"
    DEFINING = "defining {name} from {path}"
    MAGIC = "a value that the kernel uses may come from a `%` or `!` line, which export does not run; set it in Python"
    NOT_A_KERNEL = "a kernel is a function with @asc.jit above it, and {given!r} is not one"
    KEYWORD = "a C++ function cannot be named {name}; rename it"
    TWO_MEANINGS = "the kernel and its helpers use the name {name} for two things; rename one"
    HOST_VALUE = (
        "the kernel uses `{name}`, a {kind} that pyasc will not have; "
        "work out what it needs on the host, and pass that as int arguments"
    )
    STARRED = "pyasc needs each field of {call} written out, with no * or **"
    NO_SOURCE = "{name} cannot be exported: it has no `def` or `class` in a file or a cell"
    UNDEFINED = "{name} uses `{read}`, which is not defined at the top level of its file"
    BAD_SETTING = "--set takes NAME=VALUE, such as tile=3200, not {text!r}"
    NO_SUCH_PARAMETER = "{kernel} has no parameter {name!r}; it has {names}"
    UNSET = "the C++ needs the value of each ConstExpr: add {options}"
    UNANNOTATED = "annotate the parameter {name} as asc.GlobalAddress, int, float or asc.ConstExpr[int]"
    BAD_CONSTANT = "{name} must be a number, True, False or a dtype, not {value!r}"


class Pyasc(Words):
    NOT_SET_UP = "pyasc is not set up. On Linux, `vtlib export --setup` installs it."
    LINUX_ONLY = "pyasc cannot be installed here: it is built for Linux only. On Windows, use WSL."
    NO_PYTHON = "pyasc cannot be installed here: it needs Python 3.9 to 3.12. Name one with --python."
    NOT_INSTALLED = "pyasc cannot be installed here: {cause}"
    BROKEN = "pyasc does not start ({cause}). Delete {folder} and set it up again."
    NO_BFLOAT16 = "pyasc {version} has no bfloat16; export the kernel for float16 or float32."
    TOO_SLOW = "pyasc did not finish with {kernel} in {seconds} s."
    CRASHED = "pyasc crashed on {kernel}, with signal {signal}."
    REFUSED = "pyasc cannot translate {kernel}; it takes only a subset of Python.\n{cause}"
    KNOWN_CRASH = (
        "pyasc {version} crashes on a store whose count comes straight from an `if` with arithmetic in a branch.\n"
        "Do the arithmetic first, and then only choose: `left = end - start`, `count = left if left < tile else tile`."
    )
    # What the translator finds that pyasc would get wrong.
    TESTED_ONCE = "pyasc would test `{name}` only once, and loop for ever. Use `for` over a range."
    SHARED_VALUE = (
        "`{name}` starts as a copy of `{other}`, and pyasc would change both in the loop. "
        "Work `{name}` out from the loop's counter."
    )
    TWO_CONSTANTS = (
        "{helper} is called with different ConstExpr values, and pyasc would use the first for all. "
        "Make the parameter an int, or write two helpers."
    )
    TWO_TYPES = (
        "{helper} is called with different dtypes for `{name}`, and pyasc translates a helper only once. "
        "Write one helper for each dtype."
    )
    FIELD_SET = "pyasc would ignore the assignment to `{target}`. Give the value where the {struct} is made."
    NEGATED_FLOAT = "pyasc cannot negate a float on the chip. For `-{value}`, write `{value} * -1.0`."


class Subset(Words):
    """The Python that pyasc lacks."""

    AT = "`{line}`: {fault}"
    LACKS = "pyasc has no `{name}`."
    BREAK = "pyasc has no `break`; work out the number of turns before the loop."
    CONTINUE = "pyasc has no `continue`; put the rest of the loop under an `if`."
    RAISE = "pyasc has no `raise`; check the arguments on the host."
    NESTED = "pyasc has no nested function; move it to the top level, under @asc.jit."
    COMPREHENSION = "pyasc has no comprehension."
    DICT_OR_SET = "pyasc has no dict or set."
    STAR = "pyasc has no `*` before an argument."
    IMPORT = "pyasc has no import inside a kernel."
    PARAMETER = "pyasc has no default, keyword-only or positional-only parameter."
    MIN_OR_MAX = "pyasc has no `{name}`; write `a if a {sign} b else b`."
    HOST_MODULE = "pyasc has no `{name}` for values that are known only on the chip."
    CHAINED_COMPARISON = "pyasc has no chained comparison; write `a < b and b < c`."
    CHAINED_LOGIC = "pyasc has no chain of three `and` or `or`; bracket them in pairs."
    CHAINED_ASSIGNMENT = "pyasc has no chained assignment."
    FOR = "pyasc has no `for` over anything but a range."
    WHILE = "pyasc has no working `while`: it tests the condition only once; use `for` over a range."
    RETURN = "pyasc has no `return` from inside a loop or an `if`."
    ESCAPES = "pyasc has no `{name}` here; give it a value before the `if` or loop that sets it."
    COUNTER = "pyasc cannot count with `{name}`, which already has a value; give the loop's counter a name of its own."
    MIXED = (
        "pyasc cannot change `{name}` between a constant and a value of the chip's inside an `if` or a loop; "
        "choose in one expression, as in `count = left if left < tile else tile`."
    )
