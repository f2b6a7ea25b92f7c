//! The variables of a tch `VarStore`. No test draws from libtorch's generator, which all threads share.

use seamline_quasi_newton::{Method, Minimizer, Options, StopReason, minimize_var_store};
use tch::nn::VarStore;
use tch::{Device, Kind, Tensor};

use crate::METHODS;
use crate::problems::{infallible, rosenbrock, rosenbrock_start};

/// Six parameters in a matrix and a vector, with an unused variable and a frozen one between them.
struct Model {
    store: VarStore,
    used: [Tensor; 2],
    idle: [Tensor; 2],
}

impl Model {
    fn new(kind: Kind) -> Self {
        let store = VarStore::new(Device::Cpu);
        let add = |name, shape: &[i64]| {
            let start = Tensor::from_slice(&rosenbrock_start(shape.iter().product::<i64>() as usize));
            store.root().add(name, start.view(shape).to_kind(kind), true)
        };
        let (matrix, unused, frozen) = (add("matrix", &[2, 2]), add("unused", &[2]), add("frozen", &[2]));
        Self { used: [matrix, add("vector", &[2])], idle: [unused, frozen.set_requires_grad(false)], store }
    }

    fn x(&self) -> Tensor {
        Tensor::cat(&[self.used[0].view(4), self.used[1].view(2)], 0)
    }

    fn values(&self) -> Vec<f64> {
        self.x().try_into().unwrap()
    }

    fn loss(&self) -> Tensor {
        let (head, tail) = (self.x().narrow(0, 0, 5), self.x().narrow(0, 1, 5));
        ((tail - head.square()).square() * 100 + (head - 1).square()).sum(None) * self.idle[1].get(1)
    }

    fn minimizer(&self, method: Method) -> Minimizer {
        Minimizer::for_var_store(method, &self.store, Options::default()).unwrap()
    }

    fn step(&self, minimizer: &mut Minimizer) {
        assert_eq!(minimizer.step_var_store(&self.store, || self.loss()).unwrap(), None);
    }
}

#[test]
fn a_store_takes_the_steps_of_a_slice() {
    for method in METHODS {
        // The unused variable counts, since the scaling of SSBroyden depends on the number of parameters.
        let (model, mut x) = (Model::new(Kind::Double), rosenbrock_start(8));
        let (mut on_store, mut on_slice) =
            (model.minimizer(method), Minimizer::new(method, 8, Options::default()).unwrap());
        for _ in 0..10 {
            model.step(&mut on_store);
            on_slice.step(&mut x, infallible(|x, gradient| rosenbrock(&x[..6], gradient))).unwrap();
        }
        approx::assert_abs_diff_eq!(model.values()[..], x[..6], epsilon = 1e-8);
        assert_eq!(on_store.evaluations(), on_slice.evaluations());
    }
}

#[test]
fn both_precisions_end_at_the_minimum_with_idle_variables_untouched() {
    for (kind, goal) in [(Kind::Float, 1e-8), (Kind::Double, 1e-16)] {
        let (model, untouched) = (Model::new(kind), Model::new(kind));
        let report = minimize_var_store(Method::SsBroyden, &model.store, Options::default(), || model.loss()).unwrap();
        assert!(report.loss < goal, "{kind:?}: {report:?}");
        assert_eq!(report.loss, model.loss().double_value(&[]));
        assert_eq!(model.idle, untouched.idle);
        assert!(model.used.iter().all(|variable| variable.kind() == kind && !variable.grad().defined()));
    }
}

#[test]
fn a_restore_in_single_precision_changes_no_bit() {
    let (model, undisturbed) = (Model::new(Kind::Float), Model::new(Kind::Float));
    let (mut minimizer, mut expected) = (model.minimizer(Method::Bfgs), model.minimizer(Method::Bfgs));
    for _ in 0..10 {
        let state = minimizer.state().into_owned();
        minimizer = model.minimizer(Method::Bfgs);
        minimizer.restore(&state).unwrap();
        model.step(&mut minimizer);
        undisturbed.step(&mut expected);
        assert_eq!((model.values(), minimizer.state()), (undisturbed.values(), expected.state()));
    }
}

#[test]
fn only_variables_that_the_caller_changed_are_evaluated_again() {
    let mut model = Model::new(Kind::Float);
    let mut minimizer = model.minimizer(Method::Bfgs);
    model.step(&mut minimizer);
    let before = model.values();
    let moved = |model: &Model| {
        assert_ne!(model.values(), before);
        model.loss()
    };
    assert_eq!(minimizer.step_var_store(&model.store, || moved(&model)).unwrap(), None);

    model.used.iter().for_each(|variable| _ = variable.detach().fill_(1.0));
    assert_eq!(minimizer.step_var_store(&model.store, || model.loss()).unwrap(), Some(StopReason::GradientTolerance));
    model.store.freeze();
    assert_eq!(minimizer.step_var_store(&model.store, || model.loss()).unwrap(), Some(StopReason::WrongLength));
}

#[test]
fn a_sparse_gradient_is_read() {
    let store = VarStore::new(Device::Cpu);
    let table = store.root().ones("table", &[3, 1]);
    let loss = || Tensor::embedding(&table, &Tensor::from_slice(&[1_i64]), -1, false, true).square();
    minimize_var_store(Method::Bfgs, &store, Options::default(), loss).unwrap();
    assert_eq!(Vec::<f32>::try_from(table.view(3)).unwrap(), [1.0, 0.0, 1.0]);
}

#[test]
fn a_bad_loss_is_named_and_leaves_the_variables() {
    let (model, other) = (Model::new(Kind::Double), Model::new(Kind::Double));
    let mut minimizer = model.minimizer(Method::Bfgs);
    model.step(&mut minimizer);
    let before = model.values();
    let mut message = |loss: &dyn Fn() -> Tensor| minimizer.step_var_store(&model.store, loss).unwrap_err().to_string();
    assert_eq!(message(&|| model.x()), "expected a loss of one entry, found the shape [6]");
    assert!(message(&|| model.loss().detach()).starts_with("the loss depends on no trainable variable"));
    assert!(message(&|| other.loss()).starts_with("the loss depends on no trainable variable"));
    assert_eq!(model.values(), before);
}

#[test]
fn a_store_that_cannot_be_minimised_is_refused() {
    let message = |store| Minimizer::for_var_store(Method::Bfgs, &store, Options::default()).unwrap_err().to_string();
    assert_eq!(message(VarStore::new(Device::Cpu)), "the number of parameters must be at least 1, found 0");
    assert_eq!(
        message(Model::new(Kind::ComplexFloat).store),
        "expected real variables, found one of kind ComplexFloat"
    );
}
