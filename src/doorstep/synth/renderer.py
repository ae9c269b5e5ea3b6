"""Drawing a scene with OpenGL, without a screen. Scenery is drawn once, and only the movers for each frame."""

from collections.abc import Iterator
from importlib.resources import files
from typing import Any
from weakref import WeakKeyDictionary

import cv2
import moderngl
import numpy as np

from doorstep.core.arrays import Array, Image
from doorstep.core.errors import DoorstepError
from doorstep.synth.camera import Camera
from doorstep.synth.geometry import UP, unit
from doorstep.synth.items import HIDDEN, RESTING, Light, Moving
from doorstep.synth.meshes import Mesh, Part, Texture
from doorstep.synth.scenery import Scenery

_LIT, _PHOTO, _SKY, _SUN_DEPTH, _CAST_SHADOW, _CONTACT_SHADOW = range(6)  # as in the shaders
_JOINTS = 56
_SUN_MAP_PX, _SUN_MAP_M = 768, 9.0
_ALPHAS = np.arange(256)
_CODE_OF_ALPHA = np.where(_ALPHAS < 128, _ALPHAS, 0).astype(np.uint8)
_LIGHT_OF_ALPHA = np.where(_ALPHAS < 128, 255, 2 * _ALPHAS - 255).astype(np.uint8)


class Renderer:
    def __init__(self) -> None:
        try:
            settings: dict[str, Any] = {"backend": "egl"}
            self._gl: Any = moderngl.create_context(standalone=True, **settings)
        except Exception as error:  # moderngl raises no narrower type
            raise DoorstepError(
                f"can't start OpenGL ({error}); install libegl1, libegl-mesa0 and libgl1-mesa-dri"
            ) from error
        self._gl.gc_mode = "auto"
        vertex, fragment = (files(__package__).joinpath(f"scene.{kind}").read_text() for kind in ("vert", "frag"))
        self._program: Any = self._gl.program(vertex_shader=vertex, fragment_shader=fragment)
        self._program["sun_depth"] = 1
        self._sun_map: Any = self._gl.framebuffer(depth_attachment=self._gl.depth_texture((_SUN_MAP_PX, _SUN_MAP_PX)))
        self._arrays: WeakKeyDictionary[Part, Any] = WeakKeyDictionary()
        self._textures: WeakKeyDictionary[Texture, Any] = WeakKeyDictionary()
        self._joints = np.zeros((_JOINTS, 4, 4), np.float32)

    def render(
        self,
        camera: Camera,
        light: Light,
        setting: Scenery | Iterator[Image],
        movers: list[Moving],
        count: int,
        softness: int,
    ) -> Iterator[tuple[Image, Array]]:
        """Each frame's picture and codes. The setting is scenery, or a real picture for each frame."""
        still, live = (self._framebuffer(camera.size_wh) for _ in range(2))
        self._set_up(camera, light)
        self._draw_scenery(still, setting if isinstance(setting, Scenery) else Scenery())
        for frame in range(count):
            self._gl.copy_framebuffer(live, still)
            if not isinstance(setting, Scenery):
                live.color_attachments[0].write(cv2.cvtColor(next(setting), cv2.COLOR_BGR2BGRA))
            self._draw_movers(live, [each for each in movers if each.codes[frame] != HIDDEN], frame, light)
            pixels = np.frombuffer(live.read(components=4), np.uint8).reshape(*camera.size_wh[::-1], 4)
            alpha = cv2.extractChannel(pixels, 3)
            shade = cv2.cvtColor(cv2.blur(cv2.LUT(alpha, _LIGHT_OF_ALPHA), (softness, softness)), cv2.COLOR_GRAY2BGR)
            picture = cv2.multiply(cv2.cvtColor(pixels, cv2.COLOR_BGRA2BGR), shade, scale=1 / 255)
            yield picture, cv2.LUT(alpha, _CODE_OF_ALPHA)

    def _framebuffer(self, size_wh: tuple[int, int]) -> Any:
        return self._gl.framebuffer(self._gl.texture(size_wh, 4), self._gl.depth_renderbuffer(size_wh))

    def _set_up(self, camera: Camera, light: Light) -> None:
        across = unit(np.cross(light.sun, UP + 0.01))
        to_sun = np.eye(4)
        to_sun[:3, :3] = across / _SUN_MAP_M, np.cross(light.sun, across) / _SUN_MAP_M, -light.sun / 40
        to_sun[:3, 3] = -to_sun[:3, :3] @ (0, 0, _SUN_MAP_M / 2)
        values: dict[str, Any] = {
            **{
                name: getattr(light, name)
                for name in ("sun", "sunlight", "skylight", "lamp", "lamplight", "sky_brightness")
            },
            **{name: getattr(camera, name) for name in ("eye", "rotation", "straightness")},
            "to_sun": to_sun,
            "focal": 2 * camera.focal_px / np.array(camera.size_wh),
            "caster": light.lamp - (0, -1, 3) if light.night else light.sun,
        }
        for name, value in values.items():
            self._program[name].write(np.asarray(value, np.float32).T.tobytes())

    def _draw_scenery(self, target: Any, scenery: Scenery) -> None:
        self._gl.enable_only(moderngl.DEPTH_TEST)
        self._pose(np.eye(4)[None])
        self._program["code"] = 1.0
        self._sun_map.use()
        self._sun_map.clear()
        self._draw(scenery.solids, _SUN_DEPTH)
        target.use()
        target.clear(0, 0, 0, 1)
        self._sun_map.depth_attachment.use(1)
        self._gl.enable_only(moderngl.NOTHING)
        self._draw(scenery.sky, _SKY)
        self._draw(scenery.floors, _LIT)
        self._gl.enable_only(moderngl.DEPTH_TEST)
        self._draw(scenery.solids, _LIT)

    def _draw_movers(self, target: Any, movers: list[Moving], frame: int, light: Light) -> None:
        direct = 0.3 if light.night else float(light.sunlight.mean() / (light.sunlight + light.skylight).mean())
        target.depth_mask = False
        target.use()
        self._gl.enable_only(moderngl.DEPTH_TEST | moderngl.BLEND)
        self._gl.blend_equation = moderngl.MIN
        for mover in movers:
            self._pose(mover.matrices[frame])
            self._program["floor_y"] = mover.matrices[frame, 0, 1, 3] if mover.codes[frame] >= RESTING else 0.0
            for shadow, darkness in ((_CAST_SHADOW, 0.75 * direct), (_CONTACT_SHADOW, 0.4)):
                self._program["darkness"] = darkness
                self._draw(mover.mesh, shadow)
        target.depth_mask = True
        target.use()
        self._gl.enable_only(moderngl.DEPTH_TEST)
        for mover in movers:
            self._pose(mover.matrices[frame])
            self._program["code"] = mover.codes[frame] / 255
            self._draw(mover.mesh, _LIT if mover.shaded else _PHOTO)

    def _pose(self, matrices: Array) -> None:
        self._joints[: len(matrices)] = matrices.transpose(0, 2, 1)
        self._program["joints"].write(self._joints)

    def _draw(self, mesh: Mesh, kind: int) -> None:
        self._program["pass"] = kind
        for part in mesh:
            if part.texture not in self._textures:
                bgra = np.ascontiguousarray(part.texture.bgra)
                self._textures[part.texture] = texture = self._gl.texture(bgra.shape[1::-1], 4, bgra)
                texture.build_mipmaps()
            if part not in self._arrays:
                self._arrays[part] = self._upload(part)
            self._textures[part.texture].use(0)
            self._arrays[part].render()

    def _upload(self, part: Part) -> Any:
        vertices = np.zeros((len(part.positions), 20), np.float32)
        vertices[:, :8] = np.hstack((part.positions, part.normals, part.uvs))
        if part.joints is None or part.weights is None:
            vertices[:, 12] = 1
        else:
            vertices[:, 8:16] = np.hstack((part.joints, part.weights / part.weights.sum(axis=1, keepdims=True)))
        if part.dye is not None:
            vertices[:, 16:] = part.dye
            vertices[:, 16:19] *= part.dye[3] if part.dye.ndim == 1 else 1
        layout = (self._gl.buffer(vertices), "3f 3f 2f 4f 4f 4f", "position", "normal", "uv", "joint", "weight", "dye")
        return self._gl.vertex_array(self._program, [layout], self._gl.buffer(part.triangles.astype(np.int32)))
