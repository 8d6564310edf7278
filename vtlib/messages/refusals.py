"""The words for calls that cannot be made sense of. These are raised, where findings are reported."""

# ruff: noqa: E501  (a message is a line, so that it can be searched for and translated whole)
# fmt: off
from vtlib.messages.message import Words


class Launching(Words):
    NOT_A_FUNCTION = "@asc.jit goes on a plain function, not {given}"
    NOT_A_KERNEL = "emulate takes a kernel first, not {given}: put @asc.jit above its def"
    NOT_LAUNCHED = "{name} was called outside a kernel launch: write {name}[cores](...), or use vtlib.emulate"
    OUTSIDE_KERNEL = "{call} was called outside a kernel. Put it in an @asc.jit function, and launch that with kernel[cores](...) or vtlib.emulate(kernel, ...)"
    INSIDE_KERNEL = "{name} was launched inside a kernel: call a helper as {name}(...)"
    NOT_A_SWITCH = "{name} must be True or False, not {given}"
    NOT_A_CHOICE = "{name} must be one of {choices}, not {given}"
    NOT_AN_ARRAY = "{name} lies in GM, so it must be a NumPy array, not {given}"
    WOULD_WRAP = "an int argument has 32 bits, and would wrap"
    NOT_CONTIGUOUS = "{name} is not contiguous, and GM is one flat run of bytes: pass np.ascontiguousarray({name})"
    ARRAY_DTYPE = "{name} has dtype {dtype}, which is not emulated: convert it with .astype to one of {known}"
    READ_ONLY = "the kernel writes to {name}, which is a read-only array: pass a copy of it"
    TOO_LONG = "{name} passed {limit:,} instructions, on {core}. Look for a loop that never ends or a tiny tile; if the run is really that long, pass a larger instruction_limit= to vtlib.emulate."
    NO_REPLAY = "replay needs the data, and this run was made with values=False"
    NO_SUCH_FIELD = "{struct} has no field {name}; it has {fields}"
    FIELD_MISSING = "{struct} needs a value for {name}"


class Calling(Words):
    VALUE = "the {kind} {value!r}"
    THING = "a {kind}"
    NOT_AN_INT = "{name} must be an int, not {given}. Check the order of the arguments"
    NOT_WHOLE = "{name} must be an int, not {given}: divide with //, not /, or check the order"
    NOT_A_NUMBER = "{name} must be a number, not {given}. Check the order of the arguments"
    NOT_A_KIND = "{name} must be an asc.{kind}, not {given}"
    NOT_A_KIND_IN = "{name} must be an asc.{kind}, not {given}. Check the order: {signature}"
    NOT_A_TENSOR = "{name} must be a tensor, not {given}; check the order: {signature}"
    PART = "{owner}'s {name}"
    ADDRESS_FOR_TENSOR = "{name} must be a tensor, not {given}; give it to a GlobalTensor's set_global_buffer"
    USE_SCALAR_FORM = "{call} takes two tensors, and is given {given}. For a tensor and a number, use {other}"
    USE_DUPLICATE = "{call} takes tensors, and is given {given}. Fill a tensor with that number first, with duplicate"
    USE_TENSOR_FORM = "{call} takes a tensor and a number, and is given two tensors. For those, use {other}"
    NEEDS_COUNT = "{call} needs a count: {signature}"
    NO_SUCH_FORM = "these arguments fit no form of {call}. It is {signatures}"
    EITHER = "{first} or {second}"
    NO_ARITHMETIC = "a tensor has no {operator}: a vector call writes into a tensor that you give it, as in {example}"
    NO_NUMPY = "NumPy cannot work on a tensor, whose elements are on the chip. Use the vector calls, such as asc.exp(dst, src, count)"
    NO_ASSIGNMENT = "a tensor takes no assignment: use set_value(i, value), asc.duplicate or asc.data_copy"
    NO_ITERATION = "a tensor cannot be iterated: t[i] is a view, and t.get_value(i) an element"
    NO_SLICE_STOP = "a tensor's slice has no stop and no step: write t[i:], and give the call a count"
    ADDRESS_INDEXED = "{name} is an address, not a tensor: give it to a GlobalTensor's set_global_buffer first"
    POINTS_NOWHERE = "this GlobalTensor points nowhere yet: call its set_global_buffer(address) first"
    OTHER_CORE = "this tensor was made on another core or in another launch: make it in the kernel"
    COUNT_AND_PARAMS = "data_copy takes a count or a params struct, not both"
    FOR_PAD = "data_copy cannot take {given}: that is for data_copy_pad"
    PADDING_OUT = "data_copy_pad takes DataCopyPadExtParams only into UB. Are dst and src swapped?"
    PADDING_NEEDED = "data_copy_pad into UB needs a fourth argument, asc.DataCopyPadExtParams(dtype, ...)"
    NOT_AN_OWNER = "init_buffer takes a queue or a TBuf first, not {given}"
    INIT_BUFFER = "init_buffer takes (que, num, len) for a queue and (buf, num) for a TBuf, with sizes in bytes"


class Lacking(Words):
    NOT_EMULATED = "{what} is not emulated; course/reference/language.md lists what is"
    MISSPELT = "{what} is not emulated, or does not exist. Did you mean {name}?"
    INSTEAD = "{what} is not emulated. {instead}"
    WITH = "{call} with {options}"
    OTHER_THAN = "{struct} with {name} other than {default}"
    METHOD_ON = "`.{name}` on {value}"
    HIGH_LEVEL = "The high-level APIs are built from the basic calls: for a matmul use load_data, mmad and fixpipe, and for softmax or a norm the row reductions and brcb, as vtlib.kernels does."
    CONVOLUTION = "Lay the patches out as rows on the host, and use load_data with LoadData2DParams."
    INT4 = "Unpack to int8 on the host."
    SPARSE = "Use mmad on the dense matrix."
    SORT = "For the largest few, call reduce_max with cal_index=True again and again; otherwise sort on the host."
    PLACEMENT = "Place the tensor yourself: use LocalMemAllocator, a TBuf, or LocalTensor(dtype, pos, addr, tile_size)."
    REARRANGE = "Use transpose, or gather with a tensor of offsets."
    HANDSHAKE = "Use sync_all, or cross_core_set_flag and cross_core_wait_flag."


class Checking(Words):
    """Of a number, a chip or a dtype that is given to the library."""

    NOT_A_NUMBER = "{name} must be a whole number, not {value}"
    ILLEGAL = "{name} must be {rule}, not {value}; the nearest legal value is {nearest}"
    ILLEGAL_SINCE = "{name} must be {rule}, not {value} ({why}); the nearest legal value is {nearest}"
    AN_INT = "a whole number (an int)"
    AT_LEAST = "at least {n}"
    AT_MOST = "at most {n}"
    MULTIPLE = "a multiple of {n}"
    CHIP = "chip must be one of {known}, dav-2201 or dav-3510, not {name!r}"
    DTYPE = "dtype must be one of {known}, not {name!r}"
