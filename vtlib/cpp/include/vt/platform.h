// What a host asks about the chip. The figures are those of the chip that is emulated.
#pragma once

namespace fe {
struct PlatFormInfos {};
}

namespace platform_ascendc {

enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB };
enum class SocVersion { ASCEND910, ASCEND910B, ASCEND310P, ASCEND310B, ASCEND910_93, ASCEND910_95, ASCEND950 = ASCEND910_95 };

struct PlatformAscendC {
    explicit PlatformAscendC(fe::PlatFormInfos* = nullptr) {}
    uint32_t GetCoreNum() const { return VT_VECTOR_CORES; }
    uint32_t GetCoreNumAiv() const { return VT_VECTOR_CORES; }
    uint32_t GetCoreNumAic() const { return VT_CUBE_CORES; }
    uint32_t GetLibApiWorkSpaceSize() const { return VT_SYSTEM_WORKSPACE_BYTES; }
    uint32_t CalcTschBlockDim(uint32_t slices, uint32_t cubes, uint32_t vectors) const {
        uint32_t ratio = cubes && vectors > cubes ? vectors / cubes : 1;
        return (slices + ratio - 1) / ratio;
    }
    SocVersion GetSocVersion() const { return __NPU_ARCH__ == 3510 ? SocVersion::ASCEND950 : SocVersion::ASCEND910B; }
    void GetCoreMemSize(CoreMemType memory, uint64_t& size) const {
        const uint64_t sizes[] = {VT_L0A_BYTES, VT_L0B_BYTES, VT_L0C_BYTES, VT_L1_BYTES, VT_L2_BYTES, VT_UB_BYTES};
        size = sizes[int(memory)];
    }
};

struct PlatformAscendCManager {
    static PlatformAscendC* GetInstance(const char* = nullptr) {
        static PlatformAscendC platform;
        return &platform;
    }
};

}  // namespace platform_ascendc
