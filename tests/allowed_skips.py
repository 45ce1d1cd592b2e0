"""The only reasons for which CI accepts a skip. With KOORD_STRICT_SKIPS=1, any other makes the test fail."""
from needs import NEEDS, build_option

GUEST = "needs the guest kernel: run scripts/test --vm"


def is_turned_off(feature):
    chosen = build_option(feature)
    return chosen == "disabled" or (chosen == "auto" and build_option("auto_features") == "disabled")


def allowed_reasons():
    reasons = {
        # Emulating the CPU takes longer than all the rest of CI.
        GUEST,
        # These run on the build without network features.
        NEEDS["no-curl"].reason,
        NEEDS["no-grpc"].reason,
        # These run on the ordinary build.
        NEEDS["no-sanitizer"].reason,
    }
    # These do too. A feature counts only if it was turned off, and not if its library was missing.
    return reasons | {NEEDS[feature].reason for feature in ("curl", "grpc", "man") if is_turned_off(feature)}
