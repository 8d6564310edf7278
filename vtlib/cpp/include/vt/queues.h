// TPipe, the queues and TBuf. Each is made in Python at its first use, where there is a line to name.
#pragma once

namespace AscendC {
class TPipe;
}

namespace vt {

inline AscendC::TPipe* current_pipe;
inline Handle dropped_pipe;  // one that went out of scope: it is destroyed if another takes its place

class Queue {
    using TPosition = AscendC::TPosition;
    template <class T>
    using LocalTensor = AscendC::LocalTensor<T>;
    TPosition from, to;
    int32_t slots;
    bool is_bound;
    Handle handle;

public:
    constexpr Queue(TPosition from, TPosition to, int32_t slots, bool is_bound)
        : from(from), to(to), slots(slots), is_bound(is_bound) {}

    Handle vt_self(const Here& here) {
        if (!handle.id) handle = is_bound ? make({here, "TQueBind"}, from, to, slots) : make({here, "TQue"}, to, slots);
        return handle;
    }
    template <class T>
    LocalTensor<T> AllocTensor(VT_HERE) { return LocalTensor<T>(make({here, ".alloc_tensor"}, vt_self(here), dtype<T>)); }
    template <class T>
    void AllocTensor(LocalTensor<T>& tensor, VT_HERE) { tensor = AllocTensor<T>(here); }
    template <class T>
    bool EnQue(const LocalTensor<T>& tensor, VT_HERE) { return send({here, ".enque"}, vt_self(here), tensor), true; }
    template <TPosition src, TPosition dst, class T>
    bool EnQue(const LocalTensor<T>& tensor, VT_HERE) {
        return send({here, ".enque"}, vt_self(here), tensor, src, dst), true;
    }
    template <class T>
    LocalTensor<T> DeQue(VT_HERE) { return LocalTensor<T>(make({here, ".deque"}, vt_self(here), dtype<T>)); }
    template <class T>
    void DeQue(LocalTensor<T>& tensor, VT_HERE) { send({here, ".deque"}, vt_self(here), tensor); }
    template <TPosition src, TPosition dst, class T>
    LocalTensor<T> DeQue(VT_HERE) { return LocalTensor<T>(make({here, ".deque"}, vt_self(here), dtype<T>, src, dst)); }
    template <class T>
    void FreeTensor(const LocalTensor<T>& tensor, VT_HERE) { send({here, ".free_tensor"}, vt_self(here), tensor); }
    void FreeAllEvent(VT_HERE) { send({here, ".free_all_event"}, vt_self(here)); }
    bool HasIdleBuffer(VT_HERE) { return ask({here, ".has_idle_buffer"}, vt_self(here)); }
    bool HasTensorInQue(VT_HERE) { return ask({here, ".has_tensor_in_que"}, vt_self(here)); }
    bool VacantInQue(VT_HERE) { return ask({here, ".vacant_in_que"}, vt_self(here)); }
    int32_t GetTensorCountInQue(VT_HERE) { return ask({here, ".get_tensor_count_in_que"}, vt_self(here)); }
};

}  // namespace vt

namespace AscendC {

template <TPosition src, TPosition dst, int32_t depth, auto mask = 0>
struct TQueBind : vt::Queue {
    constexpr TQueBind() : Queue(src, dst, depth, true) {}
};

template <TPosition pos, int32_t depth, auto mask = 0>
struct TQue : vt::Queue {
    constexpr TQue() : Queue(pos, pos, depth, false) {}
};

template <TPosition pos = TPosition::LCM>
class TBuf {
    vt::Handle handle;

public:
    vt::Handle vt_self(const vt::Here& here) { return handle.id ? handle : handle = vt::make({here, "TBuf"}, pos); }
    template <class T>
    LocalTensor<T> Get(VT_HERE) { return LocalTensor<T>(vt::make({here, ".get"}, vt_self(here), vt::dtype<T>)); }
    template <class T>
    LocalTensor<T> Get(uint32_t len, VT_HERE) {
        return LocalTensor<T>(vt::make({here, ".get"}, vt_self(here), vt::dtype<T>, len));
    }
    template <class T>
    LocalTensor<T> GetWithOffset(uint32_t size, uint32_t offset, VT_HERE) {
        return LocalTensor<T>(vt::make({here, ".get_with_offset"}, vt_self(here), size, offset, vt::dtype<T>));
    }
    // A TBuf has no flags, so the queue's calls come to the same bytes.
    template <class T>
    LocalTensor<T> AllocTensor(VT_HERE) { return Get<T>(here); }
    template <class T>
    void FreeTensor(const LocalTensor<T>&) {}
    template <class T>
    void EnQue(const LocalTensor<T>&) {}
    template <class T>
    LocalTensor<T> DeQue(VT_HERE) { return Get<T>(here); }
};

}  // namespace AscendC

namespace vt {

// What TPipe and TBufPool share.
template <class Owner>
struct Pool {
    bool InitBuffer(Queue& que, uint8_t num, uint32_t len, VT_HERE) {
        return send({here, ".init_buffer"}, owner(here), que.vt_self(here), num, len), true;
    }
    template <AscendC::TPosition pos>
    bool InitBuffer(AscendC::TBuf<pos>& buf, uint32_t len, VT_HERE) {
        return send({here, ".init_buffer"}, owner(here), buf.vt_self(here), len), true;
    }
    template <class Part>
    bool InitBufPool(Part& pool, uint32_t len, VT_HERE) {
        return send({here, ".init_buf_pool"}, owner(here), pool.vt_self(here), len), true;
    }
    template <class Part, class Shared>
    bool InitBufPool(Part& pool, uint32_t len, Shared& shared, VT_HERE) {
        return send({here, ".init_buf_pool"}, owner(here), pool.vt_self(here), len, shared.vt_self(here)), true;
    }
    void Reset(VT_HERE) { send({here, ".reset"}, owner(here)); }

private:
    Handle owner(const Here& here) { return static_cast<Owner*>(this)->vt_self(here); }
};

}  // namespace vt

namespace AscendC {

template <TPosition pos, uint32_t bufIDSize = 4>
class TBufPool : public vt::Pool<TBufPool<pos, bufIDSize>> {
    vt::Handle handle;

public:
    vt::Handle vt_self(const vt::Here& here) {
        return handle.id ? handle : handle = vt::make({here, "TBufPool"}, pos, bufIDSize);
    }
};

class TPipe : public vt::Pool<TPipe> {
    vt::Handle handle;

public:
    TPipe(VT_HERE) {
        vt::current_pipe = this;
        if (vt::on_core) vt_self(here);
    }
    ~TPipe() {
        if (handle.id) vt::dropped_pipe = handle;
    }
    vt::Handle vt_self(const vt::Here& here) {
        if (handle.id) return handle;
        if (vt::dropped_pipe.id) vt::send({here, ".destroy"}, vt::dropped_pipe);
        vt::dropped_pipe = {}, vt::current_pipe = this;
        return handle = vt::make({here, "TPipe"});
    }
    void Init(VT_HERE) { vt_self(here); }
    void Destroy(VT_HERE) { vt::send({here, ".destroy"}, vt_self(here)), handle = {}; }
    TEventID FetchEventID(HardEvent event, VT_HERE) { return vt::ask({here, ".fetch_event_id"}, vt_self(here), event); }
    template <HardEvent event>
    TEventID FetchEventID(VT_HERE) { return FetchEventID(event, here); }
    template <HardEvent event>
    TEventID AllocEventID(VT_HERE) { return vt::ask({here, ".alloc_event_id"}, vt_self(here), event); }
    template <HardEvent event>
    void ReleaseEventID(TEventID id, VT_HERE) { vt::send({here, ".release_event_id"}, vt_self(here), id, event); }
};

}  // namespace AscendC

inline AscendC::TPipe* GetTPipePtr(VT_HERE) {
    if (!vt::current_pipe) vt::ask({here, "get_tpipe_ptr"});  // the engine says what is wrong
    return vt::current_pipe;
}

namespace AscendC {
using ::GetTPipePtr;
}
