"""The object that a kernel calls."""

from collections import deque
from dataclasses import replace
from typing import Annotated, Any, TypeAlias

from vtlib.asc.adv.matmul import checks
from vtlib.asc.adv.matmul.checks import misuse
from vtlib.asc.adv.matmul.params import MatmulConfig, MatmulType, TCubeTiling
from vtlib.asc.adv.matmul.product import Block, Cut, Operand, Product, Store
from vtlib.asc.adv.matmul.requests import Client, Direct, Request, fetch, lent, serve, staging
from vtlib.asc.arguments import require_dtype
from vtlib.asc.calls import call
from vtlib.asc.lacking import PyascClass, lacks_option
from vtlib.asc.loops import Iteration
from vtlib.asc.marks import In, T, Unemulated, Whole
from vtlib.asc.operands import View, new_buffer
from vtlib.asc.tpipe import TPipe
from vtlib.emulator.access import Access
from vtlib.emulator.serving import this_core
from vtlib.hardware import as_dtype
from vtlib.messages import Message, Name

_Result: TypeAlias = Annotated[View[T], In("GM UB")]
_Atomic: TypeAlias = Annotated[int, Whole("uint8_t", 3)]
_ATOMICS = ("", "add", "max", "min")


class Matmul(PyascClass):
    """C = A x B + bias, for one core's share. `register_matmul` gives it its tiling."""

    @call()
    def __init__(
        self,
        a: MatmulType,
        b: MatmulType,
        c: MatmulType,
        bias: MatmulType | None = None,
        matmul_config: MatmulConfig | None = None,
    ) -> None:
        self._types = {"a": a, "b": b, "c": c, "bias": bias or c}
        checks.check_types(*self._types.values())
        self._config = matmul_config or MatmulConfig()
        self._tiling: TCubeTiling | None = None
        self._tensors: dict[str, tuple[View[Any], bool]] = {}
        self._has_tail = (False, False)  # for M and for N
        self._workspace: View[Any] | None = None
        self._block: Block | None = None  # iterated, and not yet fetched
        self._restart()

    @call()
    def init(self, tiling: TCubeTiling) -> None:
        """Take a tiling, and its shapes."""
        steps = {
            name: max(getattr(tiling, name), 1)
            for name in ("step_m", "step_n", "step_k_a", "step_k_b", "db_l0c")
        }
        if not self._config.do_multi_data_load:
            steps |= {"step_k_a": 1, "step_k_b": 1}
        self._tiling = replace(tiling, **steps)
        self._whole = (tiling.m, tiling.n, tiling.k_a, tiling.k_b, tiling.n)
        self._share = [tiling.single_core_m, tiling.single_core_n, tiling.single_core_k]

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
            checks.check_bias(tensor.dtype, as_dtype(self._types["a"].dtype))

    @call(cpp="DisableBias ClearBias")
    def disable_bias(self) -> None:
        self._tensors.pop("bias", None)

    @call()
    def set_tail(self, tail_m: int = -1, tail_n: int = -1, tail_k: int = -1) -> None:
        """The size of this core's share, where it is not the tiling's. -1 leaves a side as it is."""
        self._registered()
        self._share = [
            old if new == -1 else new for old, new in zip(self._share, (tail_m, tail_n, tail_k), strict=True)
        ]
        self._has_tail = (self._has_tail[0] or tail_m != -1, self._has_tail[1] or tail_n != -1)
        self._restart()

    @call()
    def set_single_shape(self, single_m: int, single_n: int, single_k: int) -> None:
        self.set_tail(single_m, single_n, single_k)

    @call()
    def set_org_shape(self, org_m: int, org_n: int, org_ka: int, org_kb: int = 0, org_kc: int = 0) -> None:
        """The whole matrices, which give the rows' pitches. `org_kc` is C's, where that is not `org_n`."""
        self._whole = (org_m, org_n, org_ka, org_kb or org_ka, org_kc or org_n)

    @call()
    def set_workspace(self, addr: Any, size: int = 0) -> None:
        """GM for all of this core's C, in which an `iterate` with sync=False leaves it."""
        dtype = as_dtype(self._types["c"].dtype)
        buffer = (
            addr.buffer
            if isinstance(addr, View)
            else new_buffer(addr.array, addr.array.start, addr.array.stop)
        )
        buffer.name = buffer.name or buffer.declaration.name
        self._workspace = lent(View.of(buffer, dtype, addr.start))

    @call()
    def iterate_all(
        self,
        tensor: _Result[T],
        en_atomic: _Atomic = 0,
        sync: bool = True,
        en_sequential_write: Unemulated[bool] = False,
        wait_iterate_all: bool = False,
        fake_msg: Unemulated[bool] = False,
    ) -> None:
        """The whole share, block by block."""
        if self._start():
            self._deliver(
                [*self._blocks], tensor, en_atomic, False, sync if sync or wait_iterate_all else None
            )
            self._blocks.clear()

    @call()
    def wait_iterate_all(self) -> None:
        if self._link:
            self._link.wait()

    def iterate(self, en_partial_sum: bool = False, sync: bool = True) -> Iteration:
        """A loop over the base blocks: `for count in matmul.iterate():`, or pyasc's `with ... as count:`."""
        return Iteration(lambda: self.advance(en_partial_sum, sync))

    @call(cpp="Iterate")
    def advance(self, en_partial_sum: Unemulated[bool] = False, sync: bool = True) -> bool:
        """Go on to the next base block. False if none is left."""
        if not self._product and (product := self._start()) and not sync and isinstance(self._link, Client):
            self._run_ahead(product, self._link)
        self._block = self._blocks.popleft() if self._blocks else None
        self._source = this_core().source
        return bool(self._block)

    @call()
    def get_tensor_c(
        self, tensor: _Result[T], en_atomic: _Atomic = 0, en_sequential_write: bool = False, sync: bool = True
    ) -> None:
        """The block of the latest `iterate`: packed with `en_sequential_write`, or else at its place in the share."""
        if not self._link:
            return
        if self._waiting:
            if not tensor.memory.on_chip:
                lacks_option("sync=False, GM")
            require_dtype("c", tensor, self._waiting[0].dtype)
            self._link.wait()
            fetch(tensor.flat(self._waiting[0].shape[0]), self._waiting.popleft())
        elif self._block:
            self._deliver([self._block], tensor, en_atomic, en_sequential_write, True)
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
    def _link(self) -> Client | Direct | None:
        """None on a vector core, where the Matmul is for the Cube core alone."""
        self._registered()
        core = this_core()
        if core.trace.is_cube is not False:
            core.registers.matmul_link = core.registers.matmul_link or Direct()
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

    def _set(self, name: str, tensor: View[Any], transpose: bool) -> None:
        if tensor.memory.on_chip:
            lacks_option(tensor.memory.name)
        require_dtype(name, tensor, as_dtype(self._types[name].dtype))
        self._tensors[name] = (lent(tensor), transpose)
        self._restart()

    def _start(self) -> Product | None:
        if not self._link:
            return None
        if missing := [name for name in "ab" if name not in self._tensors]:
            misuse(
                Message(
                    "has no tensor to multiply. Call {setter} first.", setter=Name(f"set_tensor_{missing[0]}")
                )
            )
        tiling = self._registered()
        m, n, k_a, k_b, _ = self._whole
        (a, a_transposed), (b, b_transposed) = self._tensors["a"], self._tensors["b"]
        bias = self._tensors["bias"][0] if "bias" in self._tensors else None
        checks.check_tiling(tiling, a.dtype, a_transposed or not b_transposed)
        a_cut = Cut(tiling.base_m, tiling.depth_a1, tiling.step_k_a, tiling.db_l0a)
        b_cut = Cut(tiling.base_n, tiling.depth_b1, tiling.step_k_b, tiling.db_l0b)
        operands = (
            Operand("A", a, m if a_transposed else k_a, a_transposed, a_cut),
            Operand("B", b, k_b if b_transposed else n, not b_transposed, b_cut),
        )
        self._product = Product(tiling, *operands, bias, *self._share)
        if min(self._share) < 1:
            misuse(
                Message(
                    "is given a share of {share}. A core with no share must not call it.",
                    share=tuple(self._share),
                )
            )
        checks.check_share(self._product, m, n, self._has_tail)
        self._blocks = deque(self._product.blocks())
        self._source = this_core().source
        if self._config.enable_end:
            checks.check_ended(self)
        return self._product

    def _deliver(
        self, blocks: list[Block], tensor: View[Any], atomic: int, is_packed: bool, sync: bool | None
    ) -> None:
        """With `sync` None, the Cube core does not say when it has ended. It reaches UB only through GM."""
        assert self._product
        assert self._link
        require_dtype("c", tensor, as_dtype(self._types["c"].dtype))
        in_ub = tensor.memory.on_chip
        if in_ub and (atomic or isinstance(self._link, Direct)):
            lacks_option("UB, en_atomic" if atomic else "UB, matmul_cube_only")
        size = tensor.dtype.size_bytes
        first = blocks[0]
        pitch = first.columns if is_packed else self._product.n if in_ub else self._whole[-1]
        target = lent(staging(tensor.dtype) if in_ub else tensor)
        offsets = [0 if is_packed else (block.top * pitch + block.left) * size for block in blocks]
        stores = [
            Store(block, target.skip(offset), pitch) for block, offset in zip(blocks, offsets, strict=True)
        ]
        self._link.ask(
            Request(self._product, stores, _ATOMICS[atomic], in_ub or sync is not None, self._source)
        )
        if sync or in_ub:
            self._link.wait()
        if in_ub:
            shape = (self._product.m, self._product.n) if blocks[1:] else (first.rows, first.columns)
            fetch(
                *(
                    view.skip(offsets[0]).strided(shape, (pitch * size,), alignment=size)
                    for view in (tensor, target)
                )
            )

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
            client.ask(Request(product, [Store(block, place, block.columns)], "", True, self._source))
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
