// Flags, barriers, atomics, and what a core knows of itself.
// A call that orders the scalar unit waits for the engine, since a plain pointer may read GM next.
#pragma once

namespace vt {

inline void flag(const Call& call, pipe_t from, pipe_t to, int32_t id) {
    const char* pipes[] = {"S", "V", "M", "MTE1", "MTE2", "MTE3", "ALL", "MTE4", "MTE5", "V2", "FIX"};
    char event[32];
    snprintf(event, sizeof event, "HardEvent.%s_%s", pipes[from], pipes[to]);
    to == PIPE_S ? void(ask(call, Name{event}, id)) : send(call, Name{event}, id);
}

inline void barrier(const Call& call, pipe_t pipe) { pipe == PIPE_ALL ? void(ask(call, pipe)) : send(call, pipe); }

// The compiler's own variables, which a kernel may also hide with its own.
struct BlockIndex {
    operator int64_t() const { return core.index / core.task_ratio; }
};
inline const BlockIndex block_idx;
inline const int64_t& block_num = core.count;

}  // namespace vt

using vt::block_idx, vt::block_num;

inline int64_t get_block_idx() { return block_idx; }
inline int64_t get_block_num() { return block_num; }
inline int64_t get_subblockid() { return vt::core.sub_index; }
inline int64_t get_subblockdim() { return vt::core.sub_count; }
inline void pipe_barrier(pipe_t pipe, VT_HERE) { vt::barrier({here, "pipe_barrier"}, pipe); }
inline void set_flag(pipe_t from, pipe_t to, int32_t id, VT_HERE) { vt::flag({here, "set_flag"}, from, to, id); }
inline void wait_flag(pipe_t from, pipe_t to, int32_t id, VT_HERE) { vt::flag({here, "wait_flag"}, from, to, id); }

// On the chip these are constants, since a kernel is compiled once for each kind of core.
#define g_coreType (vt::core.is_cube ? AscendC::AIC : AscendC::AIV)
#define ASCEND_IS_AIC (vt::core.is_cube != 0)
#define ASCEND_IS_AIV (vt::core.is_cube == 0)
#define ASCEND_IS_NOT_AIC ASCEND_IS_AIV
#define ASCEND_IS_NOT_AIV ASCEND_IS_AIC

namespace AscendC {

constexpr int32_t MIX = 0, AIC = 1, AIV = 2;

inline int64_t GetBlockIdx() { return vt::core.index; }
inline int64_t GetBlockNum() { return vt::core.count; }
inline int64_t GetSubBlockIdx() { return vt::core.sub_index; }
inline int64_t GetSubBlockNum() { return vt::core.sub_count; }
inline int64_t GetTaskRatio() { return vt::core.task_ratio; }
inline int64_t GetTaskRation() { return GetTaskRatio(); }
inline void InitSocState(VT_HERE) { vt::send({here, "init_soc_state"}); }

template <HardEvent event>
void SetFlag(int32_t id, VT_HERE) { vt::send({here, "set_flag"}, event, id); }

template <HardEvent event>
void WaitFlag(int32_t id, VT_HERE) {
    vt::send({here, "wait_flag"}, event, id);
    if (event == HardEvent::MTE2_S || event == HardEvent::MTE3_S || event == HardEvent::FIX_S) vt::catch_up(here);
}

template <pipe_t pipe>
void PipeBarrier(VT_HERE) { vt::barrier({here, "pipe_barrier"}, pipe); }

template <pipe_t src, pipe_t dst>
struct TQueSync {
    void SetFlag(TEventID id, VT_HERE) { vt::flag({here, "set_flag"}, src, dst, id); }
    void WaitFlag(TEventID id, VT_HERE) { vt::flag({here, "wait_flag"}, src, dst, id); }
};

template <MemDsbT memory>
void DataSyncBarrier(VT_HERE) { vt::ask({here, "data_sync_barrier"}, memory); }

template <class T, CacheLine lines, DcciDst target = DcciDst::CACHELINE_ALL>
void DataCacheCleanAndInvalid(const vt::Tensor<T>& dst, VT_HERE) {
    vt::ask({here, "data_cache_clean_and_invalid"}, lines, target, dst);
}

template <bool isAIVOnly = true>
void SyncAll(VT_HERE) { vt::ask({here, "sync_all"}, vt::keyword("is_aiv_only", isAIVOnly)); }

template <bool isAIVOnly = true>
void SyncAll(const GlobalTensor<int32_t>& gm, const LocalTensor<int32_t>& ub, int32_t usedCores = 0, VT_HERE) {
    vt::ask({here, "sync_all"}, gm, ub, usedCores, vt::keyword("is_aiv_only", isAIVOnly));
}

template <uint8_t modeId, pipe_t pipe>
void CrossCoreSetFlag(uint16_t flagId, VT_HERE) { vt::send({here, "cross_core_set_flag"}, flagId, modeId, pipe); }

template <uint8_t modeId = 0, pipe_t pipe = PIPE_S>
void CrossCoreWaitFlag(uint16_t flagId, VT_HERE) { vt::ask({here, "cross_core_wait_flag"}, flagId, modeId, pipe); }

template <class T>
void SetAtomicAdd(VT_HERE) { vt::send({here, "set_atomic_add"}, vt::dtype<T>); }
template <class T>
void SetAtomicMax(VT_HERE) { vt::send({here, "set_atomic_max"}, vt::dtype<T>); }
template <class T>
void SetAtomicMin(VT_HERE) { vt::send({here, "set_atomic_min"}, vt::dtype<T>); }
template <class T>
void SetAtomicType(VT_HERE) { vt::send({here, "set_atomic_type"}, vt::dtype<T>); }
inline void SetAtomicNone(VT_HERE) { vt::send({here, "set_atomic_none"}); }
inline void DisableDmaAtomic(VT_HERE) { vt::send({here, "set_atomic_none"}); }

template <class T>
T ReadGmByPassDCache(T* address, VT_HERE) { return vt::catch_up(here), *address; }
template <class T>
void WriteGmByPassDCache(T* address, vt::Scalar<T> value, VT_HERE) { vt::catch_up(here), *address = value; }

}  // namespace AscendC
