// What a host asks about the chip. The figures are those of the chip that is emulated.
#pragma once

enum class NpuArch : uint32_t { DAV_2002 = 2002, DAV_2201 = 2201, DAV_3002 = 3002, DAV_3510 = 3510, DAV_5102 = 5102, DAV_RESV = 0xFFFF };

namespace fe {

enum class LocalMemType { L0_A, L0_B, L0_C, L1, L2, UB };

struct PlatFormInfos {
    uint32_t GetCoreNum() const { return VT_VECTOR_CORES; }
    template <class... Keys>
    bool GetPlatformRes(Keys&&...) const { return false; }  // the platform's files are not here
    void GetLocalMemSize(LocalMemType memory, uint64_t& size) const {
        const uint64_t sizes[] = {VT_MEMORY_BYTES};
        size = sizes[int(memory)];
    }
};

}  // namespace fe

namespace platform_ascendc {

using CoreMemType = fe::LocalMemType;
enum class SocVersion { ASCEND910, ASCEND910B, ASCEND310P, ASCEND310B, ASCEND950, ASCEND910_95 = ASCEND950, ASCEND910_93, RESERVED_VERSION = 99999 };
enum class ReservedSize { RESERVED_SIZE_8K = 8 << 10, RESERVED_SIZE_16K = 16 << 10, RESERVED_SIZE_32K = 32 << 10 };

class PlatformAscendC : public fe::PlatFormInfos {
    uint64_t reserved = 0;

public:
    explicit PlatformAscendC(const fe::PlatFormInfos* = nullptr) {}
    uint32_t GetCoreNumAiv() const { return VT_VECTOR_CORES; }
    uint32_t GetCoreNumAic() const { return VT_CUBE_CORES; }
    uint32_t GetCoreNumVector() const { return 0; }  // a kind of core that only the 310P has
    uint32_t GetLibApiWorkSpaceSize() const { return VT_SYSTEM_WORKSPACE_BYTES; }
    NpuArch GetCurNpuArch() const { return NpuArch(__NPU_ARCH__); }
    SocVersion GetSocVersion() const { return SocVersion::VT_SOC_VERSION; }
    void ReserveLocalMemory(ReservedSize size) { reserved = uint64_t(size); }

    void GetCoreMemSize(CoreMemType memory, uint64_t& size) const {
        GetLocalMemSize(memory, size);
        if (memory == CoreMemType::UB) size -= reserved;
        if (memory == CoreMemType::UB || memory == CoreMemType::L1) size -= VT_HELD_BACK_BYTES;
    }

    // 0 if the slices need more blocks than there are Cube cores.
    uint32_t CalcTschNumBlocks(uint32_t slices, uint32_t cubes, uint32_t vectors) const {
        uint32_t ratio = cubes && vectors > cubes ? vectors / cubes : 1;
        uint32_t blocks = (slices + ratio - 1) / ratio;
        return ratio == 2 && blocks > cubes ? 0 : blocks;
    }
};

struct PlatformAscendCManager {
    static PlatformAscendC* GetInstance(const char* = nullptr) {
        static PlatformAscendC platform;
        return &platform;
    }
};

}  // namespace platform_ascendc
