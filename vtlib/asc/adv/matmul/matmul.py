"""The object that a kernel calls."""

from collections import deque
from dataclasses import replace
from typing import Annotated, Any, TypeAlias

from vtlib.emulator import Access, this_core
from vtlib.messages import Message, Name

from ...loops import Iteration
from ...tpipe import TPipe
from ...vocabulary import (
    AnyView,
    In,
    PyascClass,
    Static,
    T,
    Unemulated,
    View,
    Whole,
    call,
    lacks_option,
    new_buffer,
    require_dtype,
)
from . import checks
from .checks import misuse
from .loop import Cube
from .params import MatmulConfig, MatmulType, TCubeTiling
from .product import Block, Product, Request
from .requests import Client, fetch, lent, serve, staging

_Result: TypeAlias = Annotated[View[T], In("GM UB")]
_Atomic: TypeAlias = Annotated[int, Whole("uint8_t", 3)]
_ATOMICS = ("", "add", "max", "min")


class Matmul(PyascClass):
    """C = A x B + bias, for one core's share. `register_matmul` gives it its tiling."""

    @call(is_declared=False)
    def __init__(
        self,
        a: MatmulType,
        b: MatmulType,
        c: MatmulType,
        bias: MatmulType | None = None,
        matmul_config: MatmulConfig | None = None,
    ) -> None:
        self._dtypes = checks.dtypes_of(a=a, b=b, c=c, bias=bias or c)
        self._config = matmul_config or MatmulConfig()
        self._tiling: TCubeTiling | None = None  # with the shapes that the kernel has set since
        self._tensors: dict[str, AnyView] = {}
        self._is_transposed: dict[str, bool] = {}
        self._tails: set[str] = set()  # the sides of the share that the kernel has set
        self._workspace: AnyView | None = None
        self._block: Block | None = None  # iterated, and not yet fetched
        self._restart()

    @call(is_declared=False)
    def init(self, tiling: TCubeTiling) -> None:
        """Take a tiling, and its shapes."""
        names = ("step_m", "step_n", "step_k_a", "step_k_b", "db_l0c")
        counts = {name: max(getattr(tiling, name), 1) for name in names}
        if not self._config.do_multi_data_load:
            counts.update(step_k_a=1, step_k_b=1)
        self._tiling = replace(tiling, **counts)
        self._c_pitch = tiling.n

    @call()
    def set_tensor_a(self, tensor: View[T], transpose: bool = False) -> None:
        """This core's first element of A."""
        self._set("a", tensor, transpose)

    @call()
    def set_tensor_b(self, tensor: View[T], transpose: bool = False) -> None:
        self._set("b", tensor, transpose)

    @call()
    def set_bias(self, tensor: View[T]) -> None:
        if self._config.enable_set_bias:
            self._set("bias", tensor, False)
            checks.check_bias(tensor.dtype, self._dtypes["a"])

    @call(cpp="DisableBias ClearBias")
    def disable_bias(self) -> None:
        self._tensors.pop("bias", None)

    @call()
    def set_tail(self, tail_m: int = -1, tail_n: int = -1, tail_k: int = -1) -> None:
        """The size of this core's share, where it is not the tiling's. -1 leaves a side as it is."""
        share = {"single_core_m": tail_m, "single_core_n": tail_n, "single_core_k": tail_k}
        tails = {side: size for side, size in share.items() if size != -1}
        self._tiling = replace(self._registered(), **tails)
        self._tails.update(tails)
        self._restart()

    @call()
    def set_single_shape(self, single_m: int, single_n: int, single_k: int) -> None:
        self.set_tail(single_m, single_n, single_k)

    @call()
    def set_org_shape(self, org_m: int, org_n: int, org_ka: int, org_kb: int = 0, org_kc: int = 0) -> None:
        """The whole matrices, which give the rows' pitches. `org_kc` is C's, where that is not `org_n`."""
        self._tiling = replace(self._registered(), m=org_m, n=org_n, k_a=org_ka, k_b=org_kb or org_ka)
        self._c_pitch = org_kc or org_n

    @call(is_declared=False)
    def set_workspace(self, addr: Any, size: int = 0) -> None:
        """GM for all of this core's C, in which an `iterate` with sync=False leaves it."""
        buffer = (
            addr.buffer
            if isinstance(addr, View)
            else new_buffer(addr.array, addr.array.start, addr.array.stop)
        )
        buffer.name = buffer.name or buffer.declaration.name
        self._workspace = lent(View.of(buffer, self._dtypes["c"], addr.start))

    @call()
    def iterate_all(
        self,
        tensor: _Result[T],
        en_atomic: _Atomic = 0,
        sync: Static[bool] = True,
        en_sequential_write: Unemulated[bool] = False,
        wait_iterate_all: bool = False,
        fake_msg: Unemulated[bool] = False,
    ) -> None:
        """The whole share, block by block."""
        if self._start():
            self._deliver([*self._blocks], tensor, en_atomic, waits=sync, waits_later=wait_iterate_all)
            self._blocks.clear()

    @call()
    def wait_iterate_all(self) -> None:
        if self._link:
            self._link.wait()

    def iterate(self, en_partial_sum: bool = False, sync: bool = True) -> Iteration:
        """A loop over the base blocks: `for count in matmul.iterate():`, or pyasc's `with ... as count:`."""
        return Iteration(lambda: self.advance(en_partial_sum, sync))

    @call(cpp="Iterate")
    def advance(self, en_partial_sum: Unemulated[bool] = False, sync: Static[bool] = True) -> bool:
        """Go on to the next base block. False if none is left."""
        self._source = this_core().source
        if not self._product and (product := self._start()) and not sync and isinstance(self._link, Client):
            self._run_ahead(product, self._link)
        self._block = self._blocks.popleft() if self._blocks else None
        return bool(self._block)

    @call()
    def get_tensor_c(
        self,
        tensor: _Result[T],
        en_atomic: _Atomic = 0,
        en_sequential_write: bool = False,
        sync: Static[bool] = True,
    ) -> None:
        """The block of the latest `iterate`: packed with `en_sequential_write`, or else at its place in the share."""
        if not self._link:
            return
        if self._waiting:
            if not tensor.memory.on_chip:
                lacks_option("sync=False, GM")
            require_dtype("c", tensor, self._dtypes["c"])
            self._link.wait()
            fetch(tensor.flat(self._waiting[0].shape[0]), self._waiting.popleft())
        elif self._block:
            self._deliver([self._block], tensor, en_atomic, is_packed=en_sequential_write)
        else:
            misuse(Message("has no block to fetch. Call it once after each {api[iterate]} that has one."))
        self._block = None

    @call()
    def end(self) -> None:
        """Give the Cube core up, for another Matmul or the next kernel."""
        registers = this_core().registers
        if registers.busy_matmul is self:
            registers.busy_matmul = None
        self._restart()

    @property
    def _link(self) -> Client | Cube | None:
        """None on a vector core, where the Matmul is for the Cube core alone."""
        self._registered()
        core = this_core()
        if core.trace.is_cube is not False:
            core.registers.matmul_link = core.registers.matmul_link or Cube()
        return core.registers.matmul_link  # type: ignore[no-any-return]

    def _registered(self) -> TCubeTiling:
        return self._tiling or misuse(
            Message("comes before {api[register_matmul]}, which gives the Matmul its tiling.")
        )

    def _restart(self) -> None:
        self._product: Product | None = None
        self._blocks: deque[Block] = deque()  # still to come
        self._block = None
        self._waiting: deque[Access] = deque()  # blocks that the Cube core leaves in the workspace

    def _set(self, name: str, tensor: AnyView, transpose: bool) -> None:
        if tensor.memory.on_chip:
            lacks_option(tensor.memory.name)
        require_dtype(name, tensor, self._dtypes[name])
        self._tensors[name] = lent(tensor)
        self._is_transposed[name] = transpose
        self._restart()

    def _start(self) -> Product | None:
        if not self._link:
            return None
        for name in "ab":
            if name not in self._tensors:
                setter = Name(f"set_tensor_{name}")
                misuse(Message("has no tensor to multiply. Call {setter} first.", setter=setter))
        self._product = Product(self._tiling, self._tensors, self._is_transposed)
        checks.check_product(self._product, self._tails)
        self._blocks = deque(self._product.blocks())
        self._source = this_core().source
        if self._config.enable_end:
            checks.check_ended(self)
        return self._product

    def _deliver(
        self,
        blocks: list[Block],
        tensor: AnyView,
        atomic: int,
        is_packed: bool = False,
        waits: bool = True,
        waits_later: bool = False,
    ) -> None:
        """The Cube core reaches UB only through GM, so a result for UB is always waited for."""
        assert self._product
        assert self._link
        require_dtype("c", tensor, self._dtypes["c"])
        in_ub = tensor.memory.on_chip
        if in_ub and (atomic or isinstance(self._link, Cube)):
            lacks_option("UB, en_atomic" if atomic else "UB, matmul_cube_only")
        size = tensor.dtype.size_bytes
        first = blocks[0]
        share = self._product.share
        pitch = share[1] if in_ub else self._c_pitch
        if is_packed:
            pitch = first.columns
        target = lent(staging(tensor.dtype) if in_ub else tensor)
        places = {
            block: target.skip(0 if is_packed else (block.top * pitch + block.left) * size)
            for block in blocks
        }
        waits |= in_ub
        self._link.ask(
            Request(self._product, places, pitch, _ATOMICS[atomic], waits or waits_later, self._source)
        )
        if waits:
            self._link.wait()
        if in_ub:
            shape = share if blocks[1:] else (first.rows, first.columns)
            views = tensor.skip(places[first].start - target.start), places[first]
            fetch(*(view.strided(shape, (pitch * size,), alignment=size) for view in views))

    def _run_ahead(self, product: Product, client: Client) -> None:
        place = self._workspace
        if place is None:
            misuse(
                Message(
                    "with sync=False needs GM for the blocks that it runs ahead. Call {api[set_workspace]} first."
                )
            )
        for block in self._blocks:
            count = block.rows * block.columns
            client.ask(Request(product, {block: place}, block.columns, "", True, self._source))
            self._waiting.append(place.flat(count))
            place = place.skip(count * place.dtype.size_bytes)


@call(cpp="REGIST_MATMUL_OBJ", is_declared=False)
def register_matmul(
    pipe: TPipe, workspace: Any, matmul: Matmul, tiling: TCubeTiling | None = None, cube_only: bool = False
) -> None:
    """In a mixed launch, the Cube core stays here and serves its vector cores, which go on with the kernel."""
    core = this_core()
    if tiling is not None:
        matmul.init(tiling)
        core.call = "register_matmul"
    if not (cube_only or core.context.settings.matmul_cube_only):
        checks.check_served(workspace)
        if core.trace.is_cube:
            serve()
        core.registers.matmul_link = core.registers.matmul_link or Client()
    if tiling is not None and (core.trace.is_cube or core.registers.matmul_link):
        checks.check_launch(tiling)
