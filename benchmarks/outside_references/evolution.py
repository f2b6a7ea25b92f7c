"""Problems on a line, in time."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.integrate import solve_ivp

from .table import ROWS, Array, Table, scattered

# The table's points lie on the inner nodes of a grid of this many cells, which every finer one has.
TABLE_CELLS = 150

# The rate of change of each field at each node, from the nodes and the fields there.
Rates = Callable[[Array, Array], Any]


def method_of_lines(
    header: str,
    rates: Rates,
    start: Callable[[Array], Any],
    length: float,
    end: float,
    refinement: int,
) -> Table:
    """Second-order differences on two grids, with Richardson's extrapolation."""
    places = np.random.default_rng(2).integers(1, TABLE_CELLS, ROWS)
    times = np.sort(scattered((0, end))[0])

    def on_grid(factor: int) -> Array:
        nodes = np.linspace(0, length, factor * TABLE_CELLS + 1)
        state = np.array(start(nodes), dtype=float)
        fields = len(state)

        # The fields are interleaved, so that the Jacobian is banded.
        def slopes(_: float, flat: Array) -> Array:
            return np.asarray(rates(nodes, flat.reshape(-1, fields).T)).T.ravel()

        band = 2 * fields - 1
        solution = solve_ivp(
            slopes,
            (0, end),
            state.T.ravel(),
            "LSODA",
            times,
            rtol=1e-10,
            atol=1e-11,
            lband=band,
            uband=band,
        )
        if not solution.success:
            raise RuntimeError(solution.message)
        return np.asarray(
            solution.y.reshape(-1, fields, ROWS)[factor * places, :, np.arange(ROWS)].T
        )

    values = (4 * on_grid(2 * refinement) - on_grid(refinement)) / 3
    return Table(header, np.array([places * length / TABLE_CELLS, times]), values)


def slope(nodes: Array, values: Array) -> Array:
    """The derivative midway between nodes."""
    return np.diff(values) / np.diff(nodes)


def midway(values: Array) -> Array:
    return (values[1:] + values[:-1]) / 2


def divergence(nodes: Array, flux: Array) -> Array:
    """At the nodes, of a flux that is given midway between them and is zero at both ends."""
    walls = np.concatenate([nodes[:1], midway(nodes), nodes[-1:]])
    return slope(walls, np.pad(flux, 1))


def put_option(fine: bool) -> Table:
    def rates(price: Array, fields: Array) -> list[Array]:
        (value,) = fields
        curvature = divergence(price, slope(price, value))
        rate = 4.5 * price * curvature + 0.05 * (price * np.gradient(value, price) - value)
        rate[-1] = 0
        return [rate]

    return method_of_lines(
        "S,t,V", rates, lambda price: [np.maximum(100 - price, 0)], 300, 1, 8 if fine else 4
    )


def infiltration(fine: bool) -> Table:
    def rates(z: Array, fields: Array) -> list[Array]:
        (head,) = fields
        capacity = 0.212 * 1.611e6 * 3.96 * (-head) ** 2.96 / (1.611e6 + (-head) ** 3.96) ** 2
        conductivity = 0.00944 * 1.175e6 / (1.175e6 + (-head) ** 4.74)
        rate = divergence(z, midway(conductivity) * (slope(z, head) + 1)) / capacity
        rate[[0, -1]] = 0
        return [rate]

    return method_of_lines(
        "z,t,h", rates, lambda z: [np.where(z == 40, -20.7, -61.5)], 40, 360, 8 if fine else 4
    )


def ignition(fine: bool) -> Table:
    def rates(x: Array, fields: Array) -> list[Array]:
        (heat,) = fields
        rate = divergence(x, slope(x, heat)) + (2 - heat) * np.exp(20 - 20 / heat) / 4
        rate[-1] = 0
        return [rate]

    return method_of_lines("x,t,T", rates, lambda x: [np.ones_like(x)], 1, 0.29, 4 if fine else 2)


def chemotaxis(fine: bool) -> Table:
    def rates(x: Array, fields: Array) -> list[Array]:
        cells, signal = fields
        flux = slope(x, cells) - 5 * midway(cells) * slope(x, signal)
        return [
            divergence(x, flux) + cells * (1 - cells),
            divergence(x, slope(x, signal)) + cells - signal,
        ]

    def start(x: Array) -> list[Array]:
        return [np.ones_like(x), 1 + 0.1 * np.exp(-(x**2))]

    return method_of_lines("x,t,n,c", rates, start, 15, 30, 4 if fine else 2)


def fibre_pulse(fine: bool) -> Table:
    """Fourier modes, with an integrating factor for the dispersion."""
    count = 512 if fine else 384
    k = 2 * np.pi * np.fft.fftfreq(count, 20 / count)

    def slopes(z: float, modes: Any) -> Any:
        dispersion = np.exp(-0.5j * k**2 * z)
        pulse = np.fft.ifft(modes * dispersion)
        return np.fft.fft(1j * np.abs(pulse) ** 2 * pulse) / dispersion

    start = np.fft.fft(1.8 * np.exp(-(np.linspace(-10, 10, count, endpoint=False) ** 2) / 2))
    solution = solve_ivp(
        slopes, (0, 2), start, "DOP853", dense_output=True, rtol=1e-11 if fine else 1e-9, atol=1e-10
    )
    points = scattered((-10, 10), (0, 2))
    s, z = points
    waves = np.exp(1j * np.outer(k, s + 10) - 0.5j * np.outer(k**2, z))
    pulse = np.mean(solution.sol(z) * waves, axis=0)
    return Table("s,z,a,b", points, np.array([pulse.real, pulse.imag]))


def sediment(fine: bool) -> Table:
    """Haskell's transfer function, in a Fourier series whose period outlasts the ringing."""
    period = 80 if fine else 40
    omega = 2 * np.pi / period * (np.arange(25 * period)[:, None] + 0.5)
    spectrum = 0.01 * 0.08 * np.sqrt(np.pi) * np.exp(-((0.04 * omega) ** 2) - 0.5j * omega)
    points = scattered((0, 250), (0, 2.5))
    z, t = points

    # For a surface that moves by 1, the motion is even * cos + odd * sin of the phase in the rock.
    even = np.cos(omega * 50 / 200)
    odd = -1800 * 200 / (2400 * 1000) * np.sin(omega * 50 / 200)
    phase = omega * (z - 50) / 1000
    shape = np.where(z < 50, np.cos(omega * z / 200), even * np.cos(phase) + odd * np.sin(phase))
    rising_at_base = (even - 1j * odd) / 2 * np.exp(1j * omega * 200 / 1000)
    waves = spectrum / rising_at_base * shape * np.exp(1j * omega * t)
    return Table("z,t,u", points, 2 / period * np.sum(waves.real, axis=0, keepdims=True))


SOLVERS = [put_option, infiltration, ignition, chemotaxis, fibre_pulse, sediment]
