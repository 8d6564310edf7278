// Flags, barriers and atomics.
#pragma once

namespace vt {

inline void flag(const Call& call, pipe_t from, pipe_t to, int32_t id) {
    const char* pipes[] = {"S", "V", "M", "MTE1", "MTE2", "MTE3", "ALL", "MTE4", "MTE5", "V2", "FIX"};
    char event[32];
    snprintf(event, sizeof event, "HardEvent.%s_%s", pipes[from], pipes[to]);
    send(call, Name{event}, id);
}

inline void barrier(const Call& call, pipe_t pipe) { send(call, pipe); }

}  // namespace vt

inline void pipe_barrier(pipe_t pipe) { vt::barrier("pipe_barrier", pipe); }
inline void set_flag(pipe_t from, pipe_t to, int32_t id) { vt::flag("set_flag", from, to, id); }
inline void wait_flag(pipe_t from, pipe_t to, int32_t id) { vt::flag("wait_flag", from, to, id); }

namespace AscendC {

inline void InitSocState() { vt::send("init_soc_state"); }

template <HardEvent event>
void SetFlag(int32_t id) { vt::send("set_flag", event, id); }

template <HardEvent event>
void WaitFlag(int32_t id) {
    vt::send("wait_flag", event, id);
}

template <pipe_t pipe>
void PipeBarrier() { vt::barrier("pipe_barrier", pipe); }

template <pipe_t src, pipe_t dst>
struct TQueSync {
    void SetFlag(TEventID id) { vt::flag("set_flag", src, dst, id); }
    void WaitFlag(TEventID id) { vt::flag("wait_flag", src, dst, id); }
};

template <MemDsbT memory>
void DataSyncBarrier() { vt::send("data_sync_barrier", memory); }

template <class T, CacheLine lines, DcciDst target = DcciDst::CACHELINE_ALL>
void DataCacheCleanAndInvalid(const vt::Tensor<T>& dst) {
    vt::send("data_cache_clean_and_invalid", lines, target, dst);
}

template <bool isAIVOnly = true>
void SyncAll() { vt::send("sync_all", vt::keyword("is_aiv_only", isAIVOnly)); }

template <bool isAIVOnly = true>
void SyncAll(const GlobalTensor<int32_t>& gm, const LocalTensor<int32_t>& ub, int32_t usedCores = 0) {
    vt::send("sync_all", gm, ub, usedCores, vt::keyword("is_aiv_only", isAIVOnly));
}

template <uint8_t modeId, pipe_t pipe>
void CrossCoreSetFlag(uint16_t flagId) { vt::send("cross_core_set_flag", flagId, modeId, pipe); }

template <uint8_t modeId = 0, pipe_t pipe = PIPE_S>
void CrossCoreWaitFlag(uint16_t flagId) { vt::send("cross_core_wait_flag", flagId, modeId, pipe); }

template <class T>
void SetAtomicAdd() { vt::send("set_atomic_add", vt::dtype<T>); }
template <class T>
void SetAtomicMax() { vt::send("set_atomic_max", vt::dtype<T>); }
template <class T>
void SetAtomicMin() { vt::send("set_atomic_min", vt::dtype<T>); }
template <class T>
void SetAtomicType() { vt::send("set_atomic_type", vt::dtype<T>); }
inline void SetAtomicNone() { vt::send("set_atomic_none"); }
inline void DisableDmaAtomic() { vt::send("set_atomic_none"); }

template <class T>
T ReadGmByPassDCache(T* address) { return *address; }
template <class T>
void WriteGmByPassDCache(T* address, vt::Scalar<T> value) { *address = value; }

}  // namespace AscendC
