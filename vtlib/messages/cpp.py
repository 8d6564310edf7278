"""What vtlib/cpp/calls.py says."""

from vtlib.messages.message import Words


class Building(Words):
    LACKS = "{name} is not emulated. course/reference/cpp.md lists what is."


class Running(Words):
    NO_BUFFER = (
        "{here}: {name} is used before it has a buffer. Call SetGlobalBuffer, AllocTensor or Get first."
    )
    NOT_IN_GM = (
        "{here}: {name} points to no array in GM. Its address is null, or the host's and not from aclrtMalloc, "
        "or its offset is wild."
    )
    REFUSED = "{here}: {why}"
    FORM = "{here}: {name} is not emulated in this form. course/reference/cpp.md lists what is."
