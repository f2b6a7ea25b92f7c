//! `Surgeon::backward`, against the same surgery on slices and against `Tensor::backward`.

use seamline_surgery::{Method, Surgeon};
use tch::{Device, Kind, Tensor};

use crate::common::{Vector, assert_close, combine, random_rows};

fn parameter(shape: &[i64], kind: Kind) -> Tensor {
    Tensor::ones(shape, (kind, Device::cuda_if_available())).set_requires_grad(true)
}

/// A loss whose gradient for `parameter` is `gradient`.
fn linear(parameter: &Tensor, gradient: &[f64]) -> Tensor {
    let gradient = Tensor::from_slice(gradient).to_device(parameter.device());
    parameter.flatten(0, -1).to_kind(Kind::Double).dot(&gradient)
}

fn grad(parameters: &[&Tensor]) -> Vector {
    let flat = Vec::from_iter(parameters.iter().map(|parameter| parameter.grad().flatten(0, -1).to_kind(Kind::Double)));
    Vec::<f64>::try_from(Tensor::cat(&flat, 0)).unwrap().into()
}

#[test]
fn every_method_gives_what_it_gives_on_slices() {
    let cases = [
        (Kind::Double, 1.0, 1e-9),
        (Kind::Double, 1e200, 1e-9),
        (Kind::Double, 1e-200, 1e-9),
        (Kind::Float, 1.0, 1e-5),
    ];
    for method in Method::ALL {
        for (kind, scale, tolerance) in cases {
            let (matrix, number) = (parameter(&[2, 3], kind), parameter(&[], kind));
            let mut rows = Vec::from_iter(random_rows(3, 7, 1).into_iter().map(|row| row * scale));
            // The first loss does not use the last parameter, and the second is constant.
            rows[0][6] = 0.0;
            rows.insert(1, Vector::zeros(7));
            let both = |row: &Vector| linear(&matrix, &row.as_slice()[..6]) + linear(&number, &[row[6]]);
            let losses = [linear(&matrix, &rows[0].as_slice()[..6]), Tensor::from(3.0), both(&rows[2]), both(&rows[3])];
            Surgeon::with_fixed_order(method).backward(&losses, &[&matrix, &number]).unwrap();
            assert_close(&grad(&[&matrix, &number]), &combine(method, &rows), tolerance);
            assert_eq!((matrix.grad().kind(), matrix.grad().device()), (kind, matrix.device()));
        }
    }
}

#[test]
fn a_parameter_longer_than_a_slab_is_covered_whole() {
    let long = parameter(&[2_200_000], Kind::Float);
    let mut surgeon = Surgeon::new(Method::PcGrad, 0);
    surgeon.backward(&[long.get(0) - long.get(-1), long.get(-1)], &[&long]).unwrap();
    assert_eq!(long.grad().count_nonzero(None).int64_value(&[]), 2);
    assert_eq!([0, -1].map(|entry| long.grad().double_value(&[entry])), [1.5, 0.5]);
}

#[test]
fn the_sum_accumulates_as_backward_does_through_a_shared_graph() {
    for kind in [Kind::Double, Kind::BFloat16] {
        let (ours, theirs) = (parameter(&[3, 2], kind), parameter(&[3, 2], kind));
        let losses = |weights: &Tensor| {
            let rows = Tensor::from_slice(&[0_i64, 2, 2]).to_device(weights.device());
            let features = Tensor::embedding(weights, &rows, -1, false, false).square();
            [features.sum(kind), features.get(0).sum(kind) * -4.0]
        };
        for _ in 0..2 {
            let of_ours = losses(&ours);
            tch::no_grad(|| Surgeon::new(Method::Sum, 0).backward(&of_ours, &[&ours])).unwrap();
            losses(&theirs).into_iter().sum::<Tensor>().backward();
            assert_eq!(grad(&[&ours]), grad(&[&theirs]));
        }
    }
}

#[test]
fn a_sparse_gradient_becomes_dense() {
    let table = parameter(&[3, 1], Kind::Float);
    let row = Tensor::from_slice(&[1_i64]).to_device(table.device());
    let loss = Tensor::embedding(&table, &row, -1, false, true);
    Surgeon::new(Method::Mgda, 0).backward(&[loss], &[&table]).unwrap();
    assert_eq!(grad(&[&table]).as_slice(), [0.0, 1.0, 0.0]);
}

#[test]
fn unused_frozen_and_unlisted_parameters_get_no_grad() {
    let [used, unused, frozen, unlisted] = [(); 4].map(|()| parameter(&[], Kind::Float));
    let (frozen, empty) = (frozen.set_requires_grad(false), parameter(&[0], Kind::Float));
    let mut surgeon = Surgeon::new(Method::Mgda, 0);
    surgeon.backward(&[Tensor::from(1.0)], &[&used]).unwrap();
    surgeon.backward(&[&used * &frozen], &[&frozen]).unwrap();
    assert!(!used.grad().defined());

    let losses = [&used * &frozen * &unlisted * 2.0 + empty.sum(None), &unlisted * 3.0];
    surgeon.backward(&losses, &[&used, &unused, &frozen, &empty]).unwrap();
    assert_eq!(grad(&[&used])[0], 2.0);
    assert!([unused, frozen, unlisted].iter().all(|parameter| !parameter.grad().defined()));
}

#[test]
fn heads_get_the_plain_sum_and_do_not_sway_the_surgery() {
    let (trunk, head) = (parameter(&[2], Kind::Double), parameter(&[1], Kind::Double));
    let rows = [[1.0, 0.0], [-1.0, 1.0]];
    let losses = rows.map(|row| linear(&trunk, &row) + linear(&head, &[50.0]));
    Surgeon::new(Method::ConFig, 0).backward_with_heads(&losses, &[&trunk], &[&head]).unwrap();
    assert_close(&grad(&[&trunk]), &combine(Method::ConFig, &rows.map(|row| row.to_vec().into())), 1e-14);
    assert_eq!(grad(&[&head])[0], 100.0);
}

#[test]
fn errors_name_their_cause_and_change_no_grad() {
    let (first, second) = (parameter(&[2], Kind::Float), parameter(&[2], Kind::Float));
    let message = |losses: &[Tensor], parameters: &[&Tensor]| {
        Surgeon::new(Method::UpGrad, 0).backward(losses, parameters).unwrap_err().to_string()
    };
    let good = || first.square().sum(None);
    assert_eq!(message(&[], &[&first]), "expected 1 to 1024 gradients, found 0");
    assert_eq!(message(&[good(), first.square()], &[&first]), "expected loss 1 to be one number, found 2");
    assert_eq!(message(&[Tensor::new()], &[&first]), "expected loss 0 to be one number, found 0");
    let losses = [good(), linear(&second, &[5.0, f64::NAN])];
    assert_eq!(message(&losses, &[&first, &second]), "gradient 1 is not finite: entry 3 is NaN");
    assert_eq!(message(&[good()], &[&first, &second, &first]), "parameters 0 and 2 are the same tensor; list it once");
    let complex = parameter(&[2], Kind::ComplexFloat);
    assert_eq!(message(&[good()], &[&complex]), "expected parameter 0 to be real, found a complex tensor");

    let spent = [good()];
    Tensor::run_backward(&spent, &[&first], false, false);
    assert!(message(&spent, &[&first]).contains("a second time"));
    assert!(!first.grad().defined() && !second.grad().defined());
}
