"""The rows of the tables. A trained row has its recipe's name."""

BACKBONES = {
    "mobilenet-v1": "MobileNetV1",
    "mobilenet-v2": "MobileNetV2",
    "shufflenet-v1": "ShuffleNetV1",
    "shufflenet-v2": "ShuffleNetV2",
    "squeezenet": "SqueezeNet",
}
ABLATION = {
    "package-detector": "Package detector",
    "baseline-2d": "2D baseline",
    "plain": "3D MobileNetV2",
    "excited": "+ excitation",
    "evidential": "+ evidential losses",
}
REMOVALS = {"certain": "+ uncertain videos removed", "probable": "or as many of lowest probability"}
SHIPPED = {
    "action": "Shipped: action evidence alone",
    "scene": "Shipped: without the action network",
    "fused": "Shipped: fused",
}
ALERTS = {"alerts": "Shipped: its own alerts"}
TITLES = BACKBONES | ABLATION | REMOVALS | SHIPPED | ALERTS

GAINS = {
    "The 2D baseline over the package detector": ("baseline-2d", "package-detector"),
    "3D over the 2D baseline": ("plain", "baseline-2d"),
    "Excitation": ("excited", "plain"),
    "The evidential losses": ("evidential", "excited"),
    "Removing uncertain videos": ("certain", "evidential"),
    "Uncertainty over probability, for removal": ("certain", "probable"),
    "Fusion over the other witnesses alone": ("fused", "scene"),
    "The shipped model over the package detector": ("fused", "package-detector"),
    "The shipped model over the 2D baseline": ("fused", "baseline-2d"),
}
