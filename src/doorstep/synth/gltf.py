"""The part of binary glTF that the assets use: one textured mesh, with or without a skin and its clips."""

import json
import struct
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from doorstep.core.arrays import Array
from doorstep.synth.geometry import placement
from doorstep.synth.meshes import Mesh, Part, Texture

_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "i2", 5123: "u2", 5125: "u4", 5126: "f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_AT_REST = {"translation": [0, 0, 0], "rotation": [0, 0, 0, 1], "scale": [1, 1, 1]}


class Glb:
    def __init__(self, path: Path) -> None:
        data = path.read_bytes()
        (length,) = struct.unpack_from("<I", data, 12)
        self._json: dict[str, Any] = json.loads(data[20 : 20 + length])
        self._binary = data[28 + length :]
        self.nodes: list[dict[str, Any]] = self._json["nodes"]
        self.clips = {clip["name"]: clip for clip in self._json.get("animations", [])}
        self.mesh: Mesh = [self._part(each) for mesh in self._json["meshes"] for each in mesh["primitives"]]

    def skin(self, clip_name: str, times: Array) -> Array:
        """Frames x joints x 4 x 4: the matrices that pose the mesh, with the clip looping."""
        state = [
            {key: np.tile(node.get(key, rest), (len(times), 1)) for key, rest in _AT_REST.items()}
            for node in self.nodes
        ]
        clip = self.clips[clip_name]
        for channel in clip["channels"]:
            sampler, target = clip["samplers"][channel["sampler"]], channel["target"]
            keys, values = self._read(sampler["input"])[:, 0], self._read(sampler["output"])
            state[target["node"]][target["path"]] = values[np.searchsorted(keys, times % max(keys[-1], 1e-3))]
        local = [
            placement(each["translation"], Rotation.from_quat(each["rotation"]).as_matrix() * each["scale"][:, None])
            for each in state
        ]
        parents = {child: index for index, node in enumerate(self.nodes) for child in node.get("children", [])}

        def world(index: int) -> Array:
            return world(parents[index]) @ local[index] if index in parents else local[index]

        skin = self._json["skins"][0]
        unbind = self._read(skin["inverseBindMatrices"]).reshape(-1, 4, 4).transpose(0, 2, 1)
        return np.asarray(np.stack([world(index) for index in skin["joints"]], axis=1) @ unbind)

    def _part(self, primitive: dict[str, Any]) -> Part:
        read = {name: self._read(index) for name, index in primitive["attributes"].items()}
        material = self._json["materials"][primitive["material"]]["pbrMetallicRoughness"]
        if "baseColorTexture" in material:
            source = self._json["textures"][material["baseColorTexture"]["index"]]["source"]
            encoded = np.frombuffer(self._view(self._json["images"][source]["bufferView"]), np.uint8)
            texture = Texture.of(np.asarray(cv2.imdecode(encoded, cv2.IMREAD_UNCHANGED)))
        else:
            texture = Texture.plain(np.array(material.get("baseColorFactor", [1, 1, 1]))[2::-1] ** (1 / 2.2))
        positions, triangles = read["POSITION"], self._read(primitive["indices"]).reshape(-1, 3)
        uvs = read.get("TEXCOORD_0", positions[:, :2])
        return Part(positions, read["NORMAL"], uvs, triangles, texture, read.get("JOINTS_0"), read.get("WEIGHTS_0"))

    def _view(self, index: int) -> bytes:
        view = self._json["bufferViews"][index]
        start = view.get("byteOffset", 0)
        return self._binary[start : start + view["byteLength"]]

    def _read(self, index: int) -> Array:
        accessor = self._json["accessors"][index]
        width, kind = _WIDTHS[accessor["type"]], _COMPONENTS[accessor["componentType"]]
        data, offset = self._view(accessor["bufferView"]), accessor.get("byteOffset", 0)
        values = np.frombuffer(data, kind, accessor["count"] * width, offset).reshape(-1, width)
        return values / np.iinfo(values.dtype).max if accessor.get("normalized") else values
