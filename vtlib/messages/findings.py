"""The words of the findings: a family of codes for each kind. `{here}` is the line of the call at fault."""

# ruff: noqa: E501  (a message is a line, so that it can be searched for and translated whole)
# fmt: off
from vtlib.messages.message import Words


class Label(Words):
    CALL = "{call}"
    INTO = "{call} into {dst}"
    LOAD = "load into {dst}"
    STORE = "store of {src}"
    COPY = "copy into {dst}"
    FLAG_CALL = "{call} {params}"
    FLAG = "{event} id {id}"
    QUEUE_FLAG = "{event} of {owner}"
    MENTION = "the {what} ({source}, tile {tile})"
    REGION = "{memory} bytes {first}-{last}"
    CORE = "core {index}"
    CUBE_CORE = "Cube core {index}"
    VECTOR_CORE = "vector core {index}"
    BARRIER_ALL = "the barrier on all pipes"
    TYPED = "{name} is {dtype}"

    @property
    def names_tensor(self) -> bool:
        return self in (Label.INTO, Label.LOAD, Label.STORE, Label.COPY)


class Summary(Words):
    ERROR = "{kind}: {message}"
    WARNING = "{kind} (warning): {message}"
    ADVICE = "{kind} (advice): {message}"
    TIMES = "{n} times."
    TIMES_ON_CORE = "{n} times, on {core}."
    TIMES_ON_CORES = "{n} times, on {cores} cores."
    ONCE_ON_CORE = "Once, on {core}."
    GUESSED = "With values=False, get_value gives 0, and so do a gather's offsets: if addresses come from the data, run it with values."
    AT_STAKE = "{advice} At stake: up to {stake:.2f} us of {duration:.2f}, by the model."


class Capacity(Words):
    OVERFLOW = "{memory} has {size} B on a {chip}, and the kernel's buffers reach {end} B ({items}). The one from {source} is the first not to fit. {mend}"
    LOWER_ADDRESSES = "They take {total} B in all, so lower addresses would do."
    LARGEST_TILE = "With {names} shrunk alike, the largest tile that fits is {length} {dtype} ({size} B), where {name} now has {now}; or use fewer buffers."
    LARGEST_BUFFER = "With {names} shrunk alike, they fit when {name} has {size} B in place of {now}; or use fewer buffers."
    FEWER_BUFFERS = "Use fewer buffers."
    RESERVED = "{name} ({source}) reaches past UB byte {limit}, into the part that the toolkit reserves. That works until an API needs its scratch there."
    SPOILT = "{call} ({here}) uses the 8 KiB from UB byte {start} as its scratch, and so spoils {name} ({source}), which lies there. Keep every tensor below that byte."


class Unsupported(Words):
    AT_GM = "a local tensor or a buffer ({here}) cannot be at TPosition.GM: use a GlobalTensor."
    MIXED = ("this kernel uses {memory} ({here}), and runs on a core that has none: UB belongs to a vector core, L1 and L0 to a Cube core. To launch both kinds, write @asc.jit(kernel_type=asc.KernelType.MIX_AIC_1_2), and pass data through GM.",
             "this kernel uses {memory} ({here}), and runs on a core that has none: UB belongs to a vector core, L1 and L0 to a Cube core. To launch both kinds, declare it __mix__(1, 2), and pass data through GM.")
    KIND_UNKNOWN = "{call} ({here}) asks which kind of core this is, and the kernel has no type. Write @asc.jit(kernel_type=asc.KernelType.MIX_AIC_1_2)."
    SIGNAL_PIPE = "{call} ({here}) cannot be on {pipe}. Name the pipe of this core whose work the others wait for, such as PIPE_MTE3 or PIPE_FIX."
    RANGE = "{owner}'s {name} ({here}) is {value}, and the chip takes {least} to {most}."
    TOO_MANY_REPEATS = "{call} ({here}) has {value} repeats, and the chip takes 0 to 255. Loop over 255 at a time, or use the count form."
    MASK_TOO_WIDE = "{call} ({here}) has a mask of {lanes} lanes, and a repeat holds {width} of these elements (256 B). Use more repeats, or the count form."
    NEGATIVE_COUNT = "{call} ({here}) has a count of {count}, and a count cannot be negative."
    ZERO_COUNT = "{call} ({here}) has a count of 0, which a {chip} may not skip. Put it under an if."
    COMPARE_COUNT = "{call} ({here}) is given {count} elements, and works only on whole repeats of {width}, so it leaves out the last {left}. Round the count up."
    INT_COMPARISON = "a {chip} compares int32 ({here}) only with EQ. Convert to float with asc.cast."
    WRONG_DTYPE = "{call} ({here}) takes its {role} as {wanted}, and {name} is {dtype}."
    SELECT_MODE = "select ({here}) takes a number as src1 with VSEL_TENSOR_SCALAR_MODE, and a tensor with the other two modes."
    BAD_OFFSETS = "gather ({here}) is given the offset {offset}. Offsets and the base are in bytes, so for {dtype} they are multiples of {size}."
    NOT_IN_UB = "{call} ({here}) works in UB, and {name} is in {memory}: copy it to UB first."
    MIXED_DTYPES = "{call} ({here}) takes operands of one dtype, and {kinds}. Convert with asc.cast."
    NO_SUCH_DTYPE = "a {chip} has no {call} ({here}) for {dtype}, only for {offered}. Cast there and back."
    NO_CONVERSION = "{call} ({here}) cannot turn {src} into {dst}, only {offered}."
    CAST_MODE = "a {chip} has no cast ({here}) from {src} to {dst} with {mode}: it takes {offered}."
    CAST_TARGET = "a {chip} has no cast ({here}) from {src} to {dst} with {mode}: {src} converts only to {offered}."
    OVERLAP = "{call} ({here}) writes {dst} from UB byte {dst_start} while it reads {name} from byte {src_start}, and the two partly overlap ({region}). Work exactly in place, or in another buffer."
    NOT_APART = "{call} ({here}) cannot work in place, and {dst} and {name} share {region}. Write to another buffer."
    FEEDS_ITSELF = "{call} ({here}) reads bytes of {name} ({region}) that an earlier repeat of it writes through {dst}, and repeats overlap in time. Check the strides, or write to another buffer."
    OVERWRITES_ITSELF = "{call} ({here}) writes some bytes of {name} more than once: a stride in its params is less than what it steps over. These strides run from start to start."
    HALF_SCALAR = ("the scalar unit cannot compute with {dtype} ({here}), and the vendor's compiler rejects it. Convert first, with .cast(asc.float32).",
                   "the scalar unit cannot compute with {dtype} ({here}), and the vendor's compiler rejects it. Convert first, with static_cast<float>.")
    SCALAR_REACH = "{name} ({here}) is in {memory}, and scalars reach only UB and GM."
    BARRIER_ON_S = "pipe_barrier(PIPE_S) ({here}) is rejected: scalar code runs in order anyway. Remove it."
    PAD_ROUTE = "data_copy_pad ({here}) copies between GM and UB, and nowhere else."
    PART_ELEMENTS = "block_len ({here}) is in bytes, and {size} is not whole {dtype} elements: multiply by {element}."
    PAD_DTYPE = "DataCopyPadExtParams ({here}) is for {padding}, and the tensors are {dtype}."
    NO_PATH = "{call} ({here}) has no path from {src} to {dst} on a {chip}. {mend}"
    USE_LOAD_DATA = "Use load_data from L1."
    USE_UB = "Go through UB."
    USE_FIXPIPE = "Use fixpipe."
    COPY_DTYPES = "{call} ({here}) copies bytes, and {dst} is {dst_dtype} while {src} is {src_dtype}. Give them one dtype; asc.cast converts, within UB."
    ATOMIC_DTYPE = "{call} ({here}) stores {dtype} while atomics are on for {atomic}. Give them the stored dtype, or turn them off with set_atomic_none."
    LOAD_DTYPES = "load_data ({here}) cannot convert {src} to {dst}."
    MMAD_DTYPES = "mmad ({here}) cannot multiply {a} by {b} into {c}. Both inputs are half, bfloat16 or float, into float; or both int8, into int32."
    NO_BIAS = "mmad ({here}) is told to start from the bias table, and no tensor lies at TPosition.C2."
    FIXPIPE_DTYPES = "fixpipe ({here}) with {mode} cannot store {src} as {dst}. NoQuant keeps the dtype; quant_pre=F322F16 narrows float to half, and F322BF16 to bfloat16."
    TRANSPOSE_DTYPE = "load_data ({here}) transposes 16-bit types only, not {dtype}. Store that matrix transposed."
    NO_V2 = "a {chip} has no LoadData2DParamsV2 ({here}): use LoadData2DParams."
    ODD_STEP = "load_data ({here}) transposes {dtype} in pairs of fractals, so {step} must be even."
    WRONG_PLACE = "{call} ({here}) takes its {role} in {place}, and {name} is in {memory}. Check its position, and the order: {order}."
    TRAP = "the kernel calls trap ({here}), which stops it."


class QueueMisuse(Words):
    USED_AFTER_FREE = "{name} is used at {here} after free_tensor ({freed_at}) gave its buffer back to {owner}. Free it after its last use."
    ENQUEUED_TWICE = "{name} is enqueued at {here} while it is still in {queue}."
    FULL = "{name} is full at the enque at {here}: its depth is {depth}. Depth is how many tensors wait between enque and deque, not the number of buffers. Deque first, or raise the depth."
    EMPTY = "{name} is empty at the deque at {here}, and deque does not wait. Enque a tensor first."
    FREED_IN_QUEUE = "{name} is freed at {here} while it is still in {queue}. Deque it first."
    FOREIGN = "{name} is given to {queue}'s {call} at {here}, and it belongs to {owner}."
    NO_QUEUE = "no queue"
    FREED_TWICE = "{name} is given to {call} at {here}, and was freed already ({freed_at}). Free each tensor once, last of all."
    NO_BUFFERS = "the queue has no buffers at the alloc_tensor at {here}: call pipe.init_buffer for it first."
    NO_FREE_BUFFER = "{name} has no free buffer for the alloc_tensor at {here}: it has {count}, and what was allocated at {holders} is never freed, so the chip would spin for ever. Call free_tensor after a tensor's last use, or give the queue more buffers."
    NO_TBUF = "the TBuf has no buffer at the get at {here}: call pipe.init_buffer for it first."
    SECOND_TPIPE = "a kernel has one TPipe, and {here} makes a second. Pass it on, or call asc.get_tpipe_ptr()."
    NO_TPIPE = "get_tpipe_ptr ({here}) finds no TPipe: make one first, with asc.TPipe()."
    NOT_POSITIVE = "{name} is given {count} buffers of {size} B at {here}, and both must be positive."
    GIVEN_TWICE = "{name} is given buffers a second time at {here}. Call init_buffer once, before the loop."
    TOO_MANY = "{name} ({here}) makes {count} buffers, and a kernel may have {most}."
    TOO_MANY_AT = "{name} ({here}) makes {count} buffers at {position}. Each holds one of the {ids} {event} event ids, so the chip hangs however empty its memory is. Put several tensors in one buffer, or use fewer buffers."
    NO_EVENT_ID = "{here} needs a {event} event id, and all {ids} are taken, by {holders}. Queues and hand-written flags share them, and the chip hangs without one. Use fewer buffers, or release an id."
    POOL_FULL = "{name} ({here}) needs {size} B of a TBufPool that has {room} B left. Give the pool more, or reset it first."


class Deadlock(Words):
    CIRCLE = "{story} That is a circle, and it starts where {flag} is waited for before it is set. If this is a buffer's first use, skip that wait, or set the flag before the loop and wait for it after. If not, set it earlier."
    UNMATCHED = "{story} Each wait needs one set with the same id. A buffer's first use needs none: skip that wait, or set the flag once before the loop."
    STUCK = "{pipe} waits at {source} for {flag}, whose set ({set_at}) is stuck behind {setter}'s own wait."
    NOT_SET = "{pipe} waits at {source} for {flag}, which {setter} {tally}."
    NOT_SET_YET = "{pipe} waits at {source} for {flag}, which {setter} {tally} before that."
    NEVER = "never sets"
    ONLY_ONCE = "sets only once"
    ONLY_TIMES = "sets only {n} times"
    OTHER_ID = "{setter} does set id {id} ({source}), which has no wait."
    SCALAR_TOO = "The scalar unit then waits too, at {call} ({source}), so nothing more is issued."
    SCALAR_WAITS = "While S waits, nothing more is issued."
    NO_SUCH_PIPE = "pipe_barrier(PIPE_{pipe}) ({source}) waits for a pipe that a vector core lacks, and hangs the chip. A vector core has MTE2 (loads), V and MTE3 (stores): name one of those, or remove it."
    BETWEEN_CORES = "{core} waits for ever at {call} ({source}). {cause}"
    TOO_MANY_BLOCKS = "{blocks} blocks were launched on {cores} cores, and the later ones cannot start until the earlier ones end. Launch at most {cores}, with a larger share for each."
    NO_PARTNER = "It waits for the other kind of core, and this launch has only one kind."
    SKIPS_BARRIER = "It needs {other}, which never gets there. Every core must pass every barrier, even a core with no work: take it out of any if, and out of any loop whose length differs between cores."
    NOBODY_SIGNALS = "No core sets flag {id} before that. Each wait needs a cross_core_set_flag with the same id, and two cores cannot both wait first."
    WAITS_TOO = "It needs flag {id} from {other}, which is itself waiting, at {source}. Set each flag before waiting for the other."
    NO_SIGNAL = "It needs flag {id} from {other}, which ends without setting it as often. Every core that takes part must set it once for each wait, even a core with no work."


class FlagMisuse(Words):
    MISSING = "{flag} ({source}) does not exist: {reason}."
    NO_SUCH_ID = "ids run from 0 to {last}, and hand-written code should keep to 0-5"
    NOT_ON_CUBE = "no flag joins {source} to {target} on a Cube core"
    NOT_ON_VECTOR = "a vector core has flags between S, MTE2 (loads), V and MTE3 (stores), and no others"
    TWICE = "{flag} is set at {first} and again at {second}, with no wait between. What the chip does then is undefined, and it may hang. Wait for it first, or give each buffer its own event id."
    TAKEN = "{flag} is set at {source} while {owner} holds that id ({taken_at}). Queues and hand-written flags share each event's ids. Take a free one with the TPipe's alloc_event_id, or with fetch_event_id just before the set."
    LEFT_UP = "{flag}, set at {source}, is still up when the kernel ends, and would let a wait in the next kernel through too early. Wait for it before the end, or skip the last set."
    LEFT_IN_QUEUE = "the tensor that is enqueued at {source} is still in {owner} when the kernel ends, so its {event} flag stays up. Every enque needs a deque: is the last tile left out?"
    SIGNAL_LEFT = "cross-core flag {id}, set at {source}, is never waited for, and would let a wait in the next kernel through too early. Give each set its wait."
    SIGNAL_OVERFLOW = "cross-core flag {id} ({source}) can be set more than {most} times before its waiter takes one, and then its counter overflows and the kernel aborts. Have the waiter signal back, and wait for that."


class OutOfBounds(Words):
    OF_ARRAY = "{name} is used at {here} for {elements} of {array}, which has {length}. {mend}"
    OF_DECLARED = "{name} is used at {here} for {elements}, and set_global_buffer declared {length}. {mend}"
    OF_BUFFER = "{name} is used at {here} for {elements} ({region}) of its buffer, which holds {length} {dtype} ({size} B). {mend}"
    ELEMENT = "element {first}"
    ELEMENTS = "elements {first} to {last}"
    SHORTEN = "Shorten the last tile to what is left; data_copy_pad takes any length."
    DECLARE = "Shorten the last tile, or declare all of it."
    LARGER_LEN = "Give get a larger len, or none."
    TAKES_BYTES = "init_buffer ({source}) takes bytes, not elements, and this needs {needed}. If the buffer is right, check the count: that is in elements."
    LARGER_TILE = "Declare a larger tile_size ({source}), or lower the count."
    NEGATIVE_OFFSET = "The offset is negative."
    PAST_END = "It starts past the end: check the offset, which is in elements."
    INDEX = "Check the index."
    LENGTH_UNITS = "Check the params' units too: data_copy's block_len counts blocks, and data_copy_pad's bytes."
    STRIDE_UNITS = "Check the params' units too: a copy's stride is the gap between rows, and not their pitch."
    VECTOR_UNITS = "Check the strides too: they count 32-byte blocks, from start to start."
    RESULT_UNITS = "Check dst_rep_stride too: it counts a repeat's results, so 1 packs them."
    INDEX_TOO = "Each result comes with its index, unless the order is ORDER_ONLY_VALUE."
    SCRATCH_SIZE = "As scratch it needs {length} elements: the call writes {each} for each 256 B that it reads."
    BRCB_SIZE = "Each repeat of brcb reads 8 elements and writes 8 blocks."
    GATHER_UNITS = "Check the offsets too: they are in bytes."
    NEGATIVE = "the tensor at {here} has addr {addr} and tile_size {length}: neither may be negative."
    GET_TOO_MUCH = "get ({here}) asks {name} for {length} {dtype}, and it has {size} B. init_buffer ({source}) takes bytes, and get elements."


class Misaligned(Words):
    START = "{name} is used at {here} from {memory} byte {start}, which is not a multiple of {alignment}. Round addresses up to {alignment} B, and keep offsets to multiples of {length} {dtype}."


class TruncatedCopy(Words):
    ROUNDED_DOWN = "data_copy into {name} ({here}) is given {count} {dtype}, or {size} B. The chip silently rounds down to whole 32-byte blocks, so it copies {kept} of the {count}. Use a multiple of {length}, or data_copy_pad."


class Race(Words):
    READ_AFTER_WRITE = "{second} can read {bytes} before {first} has written them. {mend}"
    WRITE_AFTER_READ = "{second} can overwrite {bytes} while {first} still reads them. {mend}"
    WRITE_AFTER_WRITE = "{second} can write {bytes} before {first} has, and so be overwritten. {mend}"
    NAMED = "{region} ({name})"
    ADD_FLAG = ("Set {event} after {after} and wait for it before {before}.",
                "Put SetFlag<HardEvent::{event}> after {after} and WaitFlag<HardEvent::{event}> before {before}.")
    PRIME_IT = "The first pass has nothing to wait for, so also set it once before the loop, and wait for it once after."
    MMADS_OVERLAP = "Small mmads overlap: put pipe_barrier(PIPE_{pipe}) after {after} and before {before}."
    VECTORS_OVERLAP = "Without automatic sync, vector calls overlap: put pipe_barrier(PIPE_{pipe}) after {after} and before {before}."
    COPIES_OVERLAP = "{pipe} starts a copy before the last has ended: put pipe_barrier(PIPE_{pipe}) after {after} and before {before}."
    NO_SUCH_FLAG = "No flag joins {pipe} to {target}: put pipe_barrier(PIPE_ALL) before {before}."
    FORGOT_SLOT = "The flags take turns between ids, as for two buffers, but one tile uses the same bytes of {name} as the next. Give each slot its own offset, a whole tile from the other."
    USE_QUEUE = "Better, let {owner} do that: enque the tensor once it is filled, deque it before its use, and free it after the last."
    WRONG_QUEUE = "Better, let {owner} do that: its position guards only {producer} and {consumer}, and this use needs {needed}."
    VECIN_QUEUE = "a VECIN queue"
    VECOUT_QUEUE = "a VECOUT queue"
    BOUND_QUEUE = "a TQueBind(VECIN, VECOUT)"
    ANOTHER_QUEUE = "another"


class Cache(Words):
    """A race, or between cores an overlap, that comes of the scalar unit's cache."""

    NOT_IN_GM = "{rival} can read {region} while {scalar} has put them only in the scalar unit's cache. {mend}"
    UNDOES = "{scalar} and {rival} both write within {region}. The scalar unit's cache writes back that whole {line} B line, and one undoes the other. {mend}"
    STALE = "{scalar} can take {region} from the scalar unit's cache, where they lay before {rival} wrote them. {mend}"
    ON_CORE = "{what} on {core}"
    CLEAN = "After {source}, call data_cache_clean_and_invalid and data_sync_barrier, then put pipe_barrier(PIPE_ALL) before {other}. Or store from UB with data_copy_pad."
    DRAIN = "The cleaning has to end first: follow it with data_sync_barrier, and put pipe_barrier(PIPE_ALL) before {other}."
    FLAG = "The line is cleaned, but a copy waits for that only behind a flag from S: put one, or pipe_barrier(PIPE_ALL), before {other}."
    WAIT_FIRST = "Let the copy end first: put pipe_barrier(PIPE_ALL) after {other}."
    INVALIDATE = "Once the other write has ended, call data_cache_clean_and_invalid before {source}."
    KEEP_APART = "Keep the cores' elements {line} B apart, or store them from UB with data_copy_pad."
    CLEAN_FOR_CORES = "After {source}, call data_cache_clean_and_invalid and data_sync_barrier, and only then signal the other core."


class CoreOverlap(Words):
    READ_AFTER_WRITE = "{core} reads {region} in {second}, and {other} writes them in {first}. {mend}"
    WRITE_AFTER_READ = "{core} writes {region} in {second}, and {other} reads them in {first}. {mend}"
    WRITE_AFTER_WRITE = "{core} writes {region} in {second}, and {other} writes them in {first}. {mend}"
    OWN_SHARE = "Nothing orders two cores, even where their values agree. Give each core its own offset from get_block_idx(), and stop it at the end of its own share."
    OWN_SHARE_OR_BARRIER = "Nothing orders two cores, even where their values agree. Give each core its own offset from get_block_idx(), and stop it at the end of its own share; or, if one needs the other's result, put sync_all between the two. To add into the same bytes, use set_atomic_add."
    SIGNAL_BETWEEN = "No barrier or flag orders these two. Put sync_all between them, or a cross_core_set_flag on the earlier one's pipe and its wait before the later; or give each core bytes of its own."
    ATOMIC_AND_PLAIN = "Atomic stores of one sort may meet each other, but nothing else. Put sync_all between the two, or have the host clear the output."


class Uninitialized(Words):
    GARBAGE = "{store} sends garbage to {array}, in {count} of its {total} elements. {why} {mend}"
    SCRATCH = "It comes from {name} ({region}), which a call has used as its scratch, and so spoiled. Give it a tensor of its own for that."
    NOTHING_WROTE = "It comes from {name} ({region}), which nothing has written."
    READ_EARLY = "It comes from {name} ({region}), which {reader} read when nothing had written there."
    FIXPIPE_SIZES = "Give fixpipe the m and n of the mmad."
    FIRST_K_STEP = "The first K step needs cmatrix_init_val=True."
    TAIL_SIZES = "Give load_data and mmad the sizes that were loaded: a tail is shorter."
    SAME_COUNT = "Use the same count to write, compute and store, or fill the rest first with duplicate."
    LOAD_FIRST = "Load or compute {name} first, and check for swapped operands: dst comes first."
    STARTS_UNWRITTEN = "A buffer starts unwritten, and so does each tensor from alloc_tensor."


class Aliased(Words):
    SHARED = "{victim} and {other} share {region}. What {own} put in {victim} is overwritten by {intruder} before {reader} reads it. An address is in bytes, a size in elements: {victim} takes bytes {victim_bytes} and {other} {other_bytes}, so move one of them."


class LostWrite(Words):
    OVERWRITTEN = "{lost} writes {bytes}, and {overwriter} overwrites them before anything has read them. {mend}"
    FIRST_K_STEP = "cmatrix_init_val=True starts from zero, so it belongs to the first K step alone."
    USE_IT = "Use the result first, give one of the two another buffer, or drop the first."


class NoScheduler(Words):
    NOT_STARTED = ("{call} ({here}) needs the scheduler between cores, which an {kernel_type} launch does not start. Use kernel_type=asc.KernelType.{mend}.",
                   "{call} ({here}) needs the scheduler between cores, which an {kernel_type} launch does not start. Use KERNEL_TYPE_{mend}, or __mix__.")


class OutputGap(Words):
    NEVER_WRITTEN = "{missing} of the {length} elements of {name} are never written: {gaps}. That is fine for padding or a workspace; otherwise look for a forgotten tail near the store at {source}."


class Precision(Words):
    APPROXIMATE = "on a {chip}, {call} ({here}) is an approximation that misses the vendor's own tolerance of {tolerance} for {dtype}; the values here are exact. Where that matters, use div, after sqrt for a root."


class Imbalance(Words):
    WAVES = "{blocks} blocks on {cores} cores run in {waves} waves, and the last leaves cores idle. Launch {cores}, with a larger share for each."
    UNEVEN = "core {busiest} moves {most} B and core {idlest} only {least}, and a kernel ends with its slowest core. Give every core a share, and deal the remainder out, one piece to each of the first cores."


class NoOverlap(Words):
    TURNS = "the pipes take turns: the next load ({source}) has to wait for the tile before it. {mend}"
    MOSTLY_TURNS = "the pipes mostly take turns: the next load ({source}) has to wait for the tile before it. {mend}"
    TWO_BUFFERS = "Give each tensor two buffers, each with its own event id, and free each as early as its last reader allows."
    SOME_SINGLE = "Some tensors have a second buffer, but not {names}: give one to each."
    WAITS_TOO_LONG = "Each tensor has a second buffer already, but that load waits at {source} for {flag}. Let it wait only for the last reader of its own buffer: give each buffer its own event id, and free it as early as that reader allows."
    NEEDLESS_FLAG = "Each tensor has a second buffer already, but the wait for {flag} at {source} holds that load back. The queues set their own flags: take this one out."
    SCALAR_WAITS = "Each tensor has a second buffer already, but the scalar unit waits for each tile before it issues the next load. Issue that load first."
    BARRIER = "Use flags in place of the barrier on all pipes ({source})."


class SmallCopy(Words):
    SMALL = "the {what} ({source}) moves {size} B at a time, and a copy reaches its full rate from about {full} B. Use a larger tile, or move several rows in one strided copy."


class BankConflict(Words):
    READ_READ = "the {what} ({source}) reads {sources} from the same bank groups, so each repeat takes two cycles. Start them 256 B apart, modulo 512. {mend}"
    READ_WRITE = "the {what} ({source}) reads {sources} while it writes {dst} in the same bank. {mend}"
    STRIDED = "the {what} ({source}) has a block stride that brings a repeat's blocks back to the same bank groups, so a repeat takes up to {cycles} cycles. Pad each row by a block, so that the stride is odd."
    PLACED = "{name} (UB byte {start})"
    BOTH = "{first} and {second}"
    PROPOSE = "layout_ub(..., conflict_free=True) proposes addresses."
    SPACER = "To move {owner}, give a spare TBuf {size} B just before its init_buffer ({source})."
