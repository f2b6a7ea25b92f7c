//! The devices of libtorch, and which one a process takes.

use std::str::FromStr;

use crate::Error;

/// Where Open MPI, MPICH and Slurm give a process its number on its node. Slurm's comes last, since the ranks that
/// `mpirun` starts inside a job all inherit one value of it.
#[cfg(any(feature = "torch", test))]
const LOCAL_RANKS: [&str; 3] = ["OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID"];

/// A device of libtorch. It parses from `cpu`, `cuda`, `cuda:1` or `stand-in`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Device {
    /// The processor. The optimizers' matrices stay out of libtorch, which is faster there.
    Cpu,
    /// The first CUDA device. Under MPI or Slurm, the processes of a node take its devices in turn.
    Cuda,
    /// The CUDA device with this index.
    CudaIndex(usize),
    /// The processor, running all the code that CUDA runs, to check that code without a GPU.
    StandIn,
}

impl Device {
    /// Which CUDA device this is, if it is one, given how many there are and the environment's variables.
    #[cfg(any(feature = "torch", test))]
    pub(crate) fn cuda_index(
        self,
        count: impl FnOnce() -> usize,
        variable: impl Fn(&str) -> Option<String>,
    ) -> Result<Option<usize>, Error> {
        if matches!(self, Self::Cpu | Self::StandIn) {
            return Ok(None);
        }
        match (self, count()) {
            (_, 0) => Err(Error::NoCuda),
            (Self::CudaIndex(index), count) if index < count => Ok(Some(index)),
            (Self::CudaIndex(index), count) => {
                Err(Error::Device(format!("a CUDA device below {count}"), index.to_string()))
            }
            (_, count) => {
                let Some((name, text)) = LOCAL_RANKS.iter().find_map(|name| Some((name, variable(name)?))) else {
                    return Ok(Some(0));
                };
                let rank: usize = text.parse().map_err(|_| Error::Device(format!("a whole number in {name}"), text))?;
                Ok(Some(rank % count))
            }
        }
    }
}

impl FromStr for Device {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match (text, text.strip_prefix("cuda:").map(str::parse)) {
            ("cpu", _) => Ok(Self::Cpu),
            ("cuda", _) => Ok(Self::Cuda),
            ("stand-in", _) => Ok(Self::StandIn),
            (_, Some(Ok(index))) => Ok(Self::CudaIndex(index)),
            _ => Err(Error::Device("cpu, cuda, cuda:INDEX or stand-in".to_owned(), text.to_owned())),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn index(device: &str, count: usize, variables: &[(&str, &str)]) -> Result<Option<usize>, String> {
        let variable = |name: &str| variables.iter().find(|(own, _)| *own == name).map(|&(_, value)| value.to_owned());
        let device = device.parse::<Device>();
        device.and_then(|device| device.cuda_index(|| count, variable)).map_err(|error| error.to_string())
    }

    #[test]
    fn the_ranks_of_a_node_take_its_devices_in_turn() {
        assert_eq!(index("cuda", 4, &[]), Ok(Some(0)));
        assert_eq!(index("cuda", 4, &[("SLURM_LOCALID", "6")]), Ok(Some(2)));
        assert_eq!(index("cuda", 1, &[("MPI_LOCALRANKID", "3")]), Ok(Some(0)));
        assert_eq!(index("cuda", 4, &[("SLURM_LOCALID", "0"), ("OMPI_COMM_WORLD_LOCAL_RANK", "3")]), Ok(Some(3)));
        assert_eq!(index("cuda:1", 4, &[("SLURM_LOCALID", "2")]), Ok(Some(1)));
        assert_eq!(index("stand-in", 0, &[]), Ok(None));
    }

    #[test]
    fn a_device_that_is_not_there_is_refused() {
        assert_eq!(index("cuda", 0, &[]).unwrap_err(), "libtorch finds no CUDA device");
        assert_eq!(index("cuda:2", 2, &[]).unwrap_err(), "expected a CUDA device below 2, found `2`");
        assert!(index("cuda", 2, &[("SLURM_LOCALID", "x")]).unwrap_err().contains("SLURM_LOCALID, found `x`"));
        assert!(index("cuda:-1", 2, &[]).unwrap_err().contains("cuda:INDEX"));
    }
}
