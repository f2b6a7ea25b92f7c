"""Problems that are, or separate into, ordinary differential equations."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.integrate import solve_bvp, solve_ivp

from .table import Array, Table, scattered

Slopes = Callable[[Any, Array], Any]


def integrate(slopes: Slopes, start: list[float], times: Array, fine: bool) -> Array:
    """The state at each time. The two resolutions use different methods."""
    method = "Radau" if fine else "LSODA"
    solution = solve_ivp(
        slopes, (0, times.max()), start, method, dense_output=True, rtol=1e-10, atol=1e-14
    )
    if not solution.success:
        raise RuntimeError(solution.message)
    return np.asarray(solution.sol(times))


def collocate(
    slopes: Slopes,
    ends: Callable[[Array, Array], Any],
    nodes: Array,
    guess: Any,
    fine: bool,
    singular: Array | None = None,
) -> Any:
    """The solution of a boundary value problem, as a function."""
    solution = solve_bvp(
        slopes,
        ends,
        nodes,
        np.array(guess),
        S=singular,
        tol=1e-8 if fine else 1e-6,
        max_nodes=100_000,
    )
    if not solution.success:
        raise RuntimeError(solution.message)
    return solution.sol


def epidemic(fine: bool) -> Table:
    def slopes(_: float, state: Array) -> list[float]:
        susceptible, exposed, infectious, _ = state
        infections = 0.4 * susceptible * infectious / 1e6
        onsets = exposed / 5.2
        recoveries = infectious / 7
        return [-infections, infections - onsets, onsets - recoveries, recoveries]

    times = scattered((0, 250))
    return Table("t,S,E,I,R", times, integrate(slopes, [1e6 - 10, 0, 10, 0], times[0], fine))


def nerve(fine: bool) -> Table:
    def slopes(_: float, state: Array) -> list[float]:
        v, m, h, n = state
        return [
            10 - 120 * m**3 * h * (v - 50) - 36 * n**4 * (v + 77) - 0.3 * (v + 54.387),
            0.1 * (v + 40) / -np.expm1(-(v + 40) / 10) * (1 - m) - 4 * np.exp(-(v + 65) / 18) * m,
            0.07 * np.exp(-(v + 65) / 20) * (1 - h) - h / (1 + np.exp(-(v + 35) / 10)),
            0.01 * (v + 55) / -np.expm1(-(v + 55) / 10) * (1 - n) - np.exp(-(v + 65) / 80) * n / 8,
        ]

    times = scattered((0, 50))
    return Table(
        "t,V,m,h,n", times, integrate(slopes, [-65, 0.0529, 0.5961, 0.3177], times[0], fine)
    )


def robertson(fine: bool) -> Table:
    def slopes(_: float, state: Array) -> list[float]:
        a, b, c = state
        return [-0.04 * a + 1e4 * b * c, 0.04 * a - 1e4 * b * c - 3e7 * b**2, 3e7 * b**2]

    # The last row is the file's probe.
    times = np.hstack([scattered((0, 40)), [[40]]])
    return Table("t,a,b,c", times, integrate(slopes, [1, 0, 0], times[0], fine))


def polytrope(fine: bool) -> Table:
    def slopes(radius: float, state: Array) -> list[float]:
        u, slope = state
        return [slope, -2 / radius * slope - u**3 if radius else -1 / 3]

    radii = scattered((0, 6.8))
    return Table("r,u", radii, integrate(slopes, [1, 0], radii[0], fine)[:1])


def junction(fine: bool) -> Table:
    """Both sides are folded onto the distance from the junction, in micrometres and units of Vt."""
    thermal = 0.025852
    strength = 1.602e-19 * 1e16 * 1e-12 / (11.7 * 8.854e-12 * thermal)
    doping = np.array([[-1e6], [1e7]])
    neutral = np.arcsinh(doping / 2)

    def slopes(_: Array, state: Array) -> Array:
        return np.vstack([state[2:], strength * (2 * np.sinh(state[:2]) - doping)])

    def ends(middle: Array, contact: Array) -> list[float]:
        return [middle[0] - middle[1], middle[2] + middle[3], *(contact[:2] - neutral[:, 0])]

    # The guess is the depletion approximation.
    nodes = np.linspace(0, 1, 400) ** 2
    widths = np.array([[0.3], [0.03]])
    depleted = np.maximum(widths - nodes, 0)
    guess = np.vstack([neutral - strength * doping * depleted**2 / 2, strength * doping * depleted])
    x = scattered((-1e-6, 1e-6))
    sides = collocate(slopes, ends, nodes, guess, fine)(np.abs(x[0]) * 1e6)
    return Table("x,V", x, thermal * np.where(x < 0, sides[0], sides[1]))


def pellet(fine: bool) -> Table:
    def slopes(_: Array, state: Array) -> list[Array]:
        c, slope = state
        return [slope, 4 * c * np.exp(4 * (1 - c) / (1 + 0.2 * (1 - c)))]

    nodes = np.linspace(0, 1, 100)
    solution = collocate(
        slopes,
        lambda centre, skin: [centre[1], skin[0] - 1],
        nodes,
        [nodes**6, 6 * nodes**5],
        fine,
        np.diag([0.0, -2.0]),
    )
    radii = scattered((0, 1))
    return Table("r,c", radii, solution(radii[0])[:1])


def rotating_disc(fine: bool) -> Table:
    def slopes(_: Array, state: Array) -> list[Array]:
        f, g, h, df, dg = state
        return [df, dg, -2 * f, f**2 - g**2 + h * df, 2 * f * g + h * dg]

    def ends(disc: Array, far: Array) -> list[float]:
        return [disc[0], disc[1] - 1, disc[2], far[0], far[1]]

    nodes = np.linspace(0, 20, 200)
    decay = np.exp(-nodes)
    guess = [nodes * decay / 2, decay, decay - 1, (1 - nodes) * decay / 2, -decay]
    heights = scattered((0, 20))
    return Table("z,F,G,H", heights, collocate(slopes, ends, nodes, guess, fine)(heights[0])[:3])


def gyre(fine: bool) -> Table:
    """The stream function is a profile in x times sin(k y). Lengths are in Munk's layer widths."""
    layer = (5e3 / 2e-11) ** (1 / 3)
    k = np.pi / 3e6 * layer
    size = 0.1 * k / (1025 * 2e-11)

    def slopes(_: Array, state: Array) -> list[Array]:
        return [*state[1:], 1 + state[1] + 2 * k**2 * state[2] - k**4 * state[0]]

    nodes = np.linspace(0, 5e6 / layer, 400)
    profile = collocate(
        slopes, lambda west, east: [*west[:2], *east[:2]], nodes, np.zeros((4, nodes.size)), fine
    )
    points = scattered((0, 5e6), (0, 3e6))
    x, y = points / layer
    return Table("x,y,psi", points, size * profile(x)[:1] * np.sin(k * y))


SOLVERS = [epidemic, nerve, robertson, polytrope, junction, pellet, rotating_disc, gyre]
