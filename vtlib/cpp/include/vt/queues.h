// TPipe, the queues and TBuf. Each is made in Python at its first use, since it may be a global of the host's too.

namespace AscendC {
class TPipe;
}

namespace vt {

inline TPipe* current_pipe;
inline Handle dropped_pipe;  // one that went out of scope: it is destroyed if another takes its place

struct Queue {
    TPosition from, to;
    int32_t slots;
    Handle handle;

    Handle vt_self() {
        if (!handle.id) handle = from == TPosition::MAX ? make("TQue", to, slots) : make("TQueBind", from, to, slots);
        return handle;
    }
    template <class T>
    LocalTensor<T> AllocTensor() { return make(".alloc_tensor", vt_self(), dtype<T>); }
    template <class T>
    void AllocTensor(LocalTensor<T>& tensor) { tensor = AllocTensor<T>(); }
    template <class T>
    bool EnQue(LocalTensor<T> tensor) { return send(".enque", vt_self(), tensor), true; }
    template <TPosition src, TPosition dst, class T>
    bool EnQue(LocalTensor<T> tensor) { return send(".enque", vt_self(), tensor, src, dst), true; }
    template <class T = uint8_t>
    LocalTensor<T> DeQue() { return make(".deque", vt_self(), dtype<T>); }
    template <class T>
    void DeQue(LocalTensor<T>& tensor) { send(".deque", vt_self(), tensor); }
    template <TPosition src, TPosition dst, class T>
    LocalTensor<T> DeQue() { return make(".deque", vt_self(), dtype<T>, src, dst); }
    template <class T>
    void FreeTensor(LocalTensor<T> tensor) { send(".free_tensor", vt_self(), tensor); }
    void FreeAllEvent() { send(".free_all_event", vt_self()); }
    bool HasIdleBuffer() { return ask(".has_idle_buffer", vt_self()); }
    bool HasTensorInQue() { return ask(".has_tensor_in_que", vt_self()); }
    bool VacantInQue() { return ask(".vacant_in_que", vt_self()); }
    int32_t GetTensorCountInQue() { return ask(".get_tensor_count_in_que", vt_self()); }
};

// What TPipe and TBufPool share.
struct Pool {
    Handle vt_handle;
    virtual Handle vt_self() = 0;

    bool InitBuffer(Queue& que, uint8_t num, uint32_t len) {
        return send(".init_buffer", vt_self(), que.vt_self(), num, len), true;
    }
    template <class Buffer>
    bool InitBuffer(Buffer& buf, uint32_t len) { return send(".init_buffer", vt_self(), buf.vt_self(), len), true; }
    template <class... Shared>
    bool InitBufPool(Pool& pool, uint32_t len, Shared&... shared) {
        return send(".init_buf_pool", vt_self(), pool.vt_self(), len, shared.vt_self()...), true;
    }
    void Reset() { send(".reset", vt_self()); }
};

}  // namespace vt

namespace AscendC {

// It only spares a queue some scalar work.
struct TQueConfig {
    bool nd2nz, nz2nd, scmBlockGroup;
    uint32_t bufferLen, bufferNumber, consumerSize;
    TPosition consumer[8];
    bool enableStaticEvtId, enableLoopQueue;
};

template <TPosition src, TPosition dst, int32_t depth, auto mask = 0>
struct TQueBind : vt::Queue {
    constexpr TQueBind() : Queue{src, dst, depth} {}
};

template <TPosition pos, int32_t depth, auto mask = 0>
struct TQue : TQueBind<TPosition::MAX, pos, depth> {};

template <TPosition pos = TPosition::LCM>
class TBuf {
    vt::Handle handle;

public:
    vt::Handle vt_self() { return handle.id ? handle : handle = vt::make("TBuf", pos); }
    template <class T, class... Length>
    LocalTensor<T> Get(Length... length) { return vt::make(".get", vt_self(), vt::dtype<T>, uint32_t(length)...); }
    template <class T>
    LocalTensor<T> GetWithOffset(uint32_t size, uint32_t offset) {
        return vt::make(".get_with_offset", vt_self(), size, offset, vt::dtype<T>);
    }
    // A TBuf has no flags, so the queue's calls come to the same bytes.
    template <class T>
    LocalTensor<T> AllocTensor() { return Get<T>(); }
    template <class T>
    LocalTensor<T> DeQue() { return Get<T>(); }
    void EnQue(vt::View) {}
    void FreeTensor(vt::View) {}
};

template <TPosition pos, uint32_t bufIDSize = 4>
struct TBufPool : vt::Pool {
    vt::Handle vt_self() { return vt_handle.id ? vt_handle : vt_handle = vt::make("TBufPool", pos, bufIDSize); }
};

class TPipe : public vt::Pool {
public:
    TPipe() {
        vt::current_pipe = this;
        if (vt::on_core) vt_self();
    }
    ~TPipe() {
        if (vt_handle.id) vt::dropped_pipe = vt_handle;
    }
    vt::Handle vt_self() {
        if (vt_handle.id) return vt_handle;
        if (vt::dropped_pipe.id) vt::send(".destroy", std::exchange(vt::dropped_pipe, {}));
        vt::current_pipe = this;
        return vt_handle = vt::make("TPipe");
    }
    void Init() { vt_self(); }
    void Destroy() {
        vt::send(".destroy", vt_self());
        vt_handle = {};
    }
    TEventID FetchEventID(HardEvent event) { return vt::ask(".fetch_event_id", vt_self(), event); }
    template <HardEvent event>
    TEventID FetchEventID() { return FetchEventID(event); }
    template <HardEvent event>
    TEventID AllocEventID() { return vt::ask(".alloc_event_id", vt_self(), event); }
    template <HardEvent event>
    void ReleaseEventID(TEventID id) { vt::send(".release_event_id", vt_self(), id, event); }
};

inline TPipe* GetTPipePtr() {
    if (!vt::current_pipe) vt::ask("get_tpipe_ptr");  // the engine says what is wrong
    return vt::current_pipe;
}

}  // namespace AscendC

using AscendC::GetTPipePtr;
