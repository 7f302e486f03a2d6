//! The tiny modules with which the loader finds out what an engine has.

use crate::error::{Error, Result};
use crate::wasm::Feature;

use super::template::recipe;

/// Magic number and version, which the loader holds once.
const HEADER_LENGTH: usize = 8;

/// A module, less its header, that needs `feature`.
pub(super) fn probe(feature: Feature) -> Result<Vec<u8>> {
    let text = match feature {
        Feature::MutableGlobals => recipe!("probes/mutable-globals.wat"),
        Feature::SignExt => recipe!("probes/sign-ext.wat"),
        Feature::NontrappingFptoint => recipe!("probes/nontrapping-fptoint.wat"),
        Feature::BulkMemory => recipe!("probes/bulk-memory.wat"),
        Feature::Multivalue => recipe!("probes/multivalue.wat"),
        Feature::Bigint => recipe!("probes/bigint.wat"),
        Feature::ReferenceTypes => recipe!("probes/reference-types.wat"),
        Feature::Simd => recipe!("probes/simd.wat"),
        Feature::RelaxedSimd => recipe!("probes/relaxed-simd.wat"),
        Feature::ExceptionHandling => recipe!("probes/exception-handling.wat"),
        Feature::Exnref => recipe!("probes/exnref.wat"),
        Feature::TailCall => recipe!("probes/tail-call.wat"),
        Feature::ExtendedConst => recipe!("probes/extended-const.wat"),
        Feature::Multimemory => recipe!("probes/multimemory.wat"),
    };
    let mut module =
        wat::parse_str(text).map_err(|error| Error::bug(format!("the probe for {feature}: {error}")))?;
    Ok(module.split_off(HEADER_LENGTH))
}

#[cfg(test)]
mod tests {
    use wasmparser::Validator;

    use super::*;
    use crate::wasm::Features;

    #[test]
    fn each_probe_is_valid_only_with_its_feature() {
        let all = Features::of(&Feature::ALL);
        // A BigInt shows only in a call, and the validator has one flag for tags and exnref.
        for feature in all.without(Features::of(&[Feature::Bigint, Feature::Exnref])).iter() {
            let module = [&wasm_encoder::Module::HEADER[..], &probe(feature).unwrap()].concat();
            let valid = |features: Features| {
                Validator::new_with_features(features.validator_flags()).validate_all(&module).is_ok()
            };
            assert!(valid(all), "{feature}");
            assert!(!valid(all.without(Features::of(&[feature]))), "{feature}");
        }
    }
}
