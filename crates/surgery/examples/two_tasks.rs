//! One small network learns two curves, and one loss is a thousand times the other. The plain sum
//! neglects the quiet task. How much surgery helps depends on the method.
//!
//! `cargo run --example two_tasks --features tch`

use std::error::Error;

use seamline_surgery::{Method, Surgeon};
use tch::nn::{self, Module, OptimizerConfig};
use tch::{Device, Kind, Reduction, Tensor};

const STEPS: usize = 1000;
const LOUDNESS: f64 = 1000.0;

fn main() -> Result<(), Box<dyn Error>> {
    // These tensors are too small to share between threads.
    tch::set_num_threads(1);
    println!("{:<12} {:>10} {:>10}", "mean square", "loud task", "quiet task");
    for method in [None, Some(Method::NormPcGrad), Some(Method::ConFig), Some(Method::AlignedMtl)] {
        let [loud, quiet] = train(method.map(|method| Surgeon::new(method, 0)))?;
        println!("{:<12} {loud:>10.1e} {quiet:>10.1e}", method.map_or("no surgery", Method::name));
    }
    Ok(())
}

/// Returns the error of each task.
fn train(mut surgeon: Option<Surgeon>) -> Result<[f64; 2], Box<dyn Error>> {
    tch::manual_seed(0);
    let store = nn::VarStore::new(Device::cuda_if_available());
    let layer = |name: &str, inputs, outputs| nn::linear(store.root() / name, inputs, outputs, Default::default());
    let model = nn::seq()
        .add(layer("first", 1, 24))
        .add_fn(Tensor::tanh)
        .add(layer("second", 24, 24))
        .add_fn(Tensor::tanh)
        .add(layer("last", 24, 2));
    let mut optimizer = nn::Adam::default().build(&store, 0.0)?;

    let x = Tensor::linspace(-1.0, 1.0, 64, (Kind::Float, store.device()));
    let targets = [(&x * 3.0).sin(), (&x * 9.0).cos()];
    let errors = || {
        let outputs = model.forward(&x.unsqueeze(1)).unbind(1);
        [0, 1].map(|task| outputs[task].mse_loss(&targets[task], Reduction::Mean))
    };

    for step in 0..STEPS {
        let [loud, quiet] = errors();
        let losses = [loud * LOUDNESS, quiet];
        optimizer.zero_grad();
        match &mut surgeon {
            Some(surgeon) => surgeon.backward(&losses, &store.trainable_variables())?,
            None => (&losses[0] + &losses[1]).backward(),
        }
        optimizer.set_lr(0.01 * (1.0 - step as f64 / STEPS as f64));
        optimizer.step();
    }
    Ok(errors().map(|error| error.double_value(&[])))
}
