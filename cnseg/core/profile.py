"""The earlier home of `Profile`."""

from cnseg.segment.profile import Profile

__all__ = ["Profile"]
