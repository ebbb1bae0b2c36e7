//! The policy file. `docs/training.md` describes it.

use std::fmt::Display;
use std::io::{Cursor, Read};

use engine::game::Rules;
use npyz::{NpyFile, Order};
use serde::Deserialize;
use zip::ZipArchive;

use super::layers::Weights;
use super::network::Network;
use super::{MAX_POLICY_BYTES, Policy, sampling};
use crate::digest::sha256_hex;
use crate::options::{ObsType, Options};

/// Format 2 adds a memory, and the options of a whole task.
const FORMATS: std::ops::RangeInclusive<u64> = 1..=2;
/// Far above what numpy writes, and short enough that parsing it cannot take long.
const MAX_ARRAY_HEADER_BYTES: usize = 256;

#[derive(Deserialize)]
struct Settings {
    options: serde_json::Value,
    rules: toml::Table,
    greedy: bool,
    /// One for each layer. A dense layer's is 1.
    strides: Vec<std::num::NonZeroU8>,
    encoder_layers: usize,
    encoder_objects: Vec<(Vec<usize>, Vec<f32>)>,
    /// The layer that the memory follows.
    memory_layer: Option<usize>,
}

struct Arrays<'a> {
    archive: ZipArchive<Cursor<&'a [u8]>>,
    bytes_left: u64,
}

impl Arrays<'_> {
    fn open(&mut self, name: &str) -> Result<NpyFile<Cursor<Vec<u8>>>, String> {
        let mut bytes = Vec::new();
        let entry = self
            .archive
            .by_name(&format!("{name}.npy"))
            .map_err(|_| format!("it has no array {name:?}"))?;
        let at = |cause: &dyn Display| in_array(name, cause);
        entry.take(self.bytes_left + 1).read_to_end(&mut bytes).map_err(|error| at(&error))?;
        self.bytes_left = self.bytes_left.checked_sub(bytes.len() as u64).ok_or_else(too_large)?;

        // npyz allocates, and multiplies, whatever sizes a header claims.
        let header = bytes
            .get(6..10)
            .filter(|it| it[0] == 1)
            .map(|it| usize::from(u16::from_le_bytes([it[2], it[3]])));
        if header.is_none_or(|length| length > MAX_ARRAY_HEADER_BYTES) {
            return Err(at(&"its header is malformed"));
        }
        let length = bytes.len() as u64;
        let array = NpyFile::new(Cursor::new(bytes)).map_err(|error| at(&error))?;
        let item_bytes = array.dtype().num_bytes().unwrap_or(usize::MAX) as u64;
        let claimed =
            array.shape().iter().try_fold(item_bytes, |size, &side| size.checked_mul(side.max(1)));
        if claimed.is_none_or(|size| size > length) {
            return Err(at(&"it is cut short"));
        }
        Ok(array)
    }

    /// An array's shape, and its values as `f32` in C order, however NumPy stored them.
    fn finite(&mut self, name: &str) -> Result<(Vec<usize>, Vec<f32>), String> {
        let array = self.open(name)?;
        let shape: Vec<_> = array.shape().iter().map(|&side| side as usize).collect();
        let (order, dtype) = (array.order(), array.dtype().descr());
        let values: Result<Vec<f32>, _> = match array.try_data::<f32>() {
            Ok(singles) => singles.collect(),
            Err(array) => {
                let cause = format!("it must be float32 or float64, not {dtype}");
                let doubles = array.data::<f64>().map_err(|_| in_array(name, &cause))?;
                doubles.map(|value| value.map(|it| it as f32)).collect()
            }
        };
        let values = values.map_err(|error| in_array(name, &error))?;
        if !values.iter().all(|value| value.is_finite()) {
            return Err(format!("array {name:?} holds NaN, infinity or a number beyond float32"));
        }
        let values = if order == Order::Fortran { in_c_order(&shape, &values) } else { values };
        Ok((shape, values))
    }
}

/// In Fortran order the first axis varies fastest, and in C order the last.
fn in_c_order(shape: &[usize], fortran: &[f32]) -> Vec<f32> {
    let source_of = |index: usize| {
        let by_axis = |(source, rest), &side: &usize| (source * side + rest % side, rest / side);
        shape.iter().rev().fold((0, index), by_axis).0
    };
    (0..fortran.len()).map(|index| fortran[source_of(index)]).collect()
}

fn in_array(name: &str, cause: &dyn Display) -> String {
    format!("array {name:?}: {cause}")
}

fn too_large() -> String {
    format!("it is larger than the limit of {} MiB", MAX_POLICY_BYTES >> 20)
}

pub(super) fn read(bytes: Vec<u8>) -> Result<Policy, String> {
    if bytes.len() as u64 > MAX_POLICY_BYTES {
        return Err(too_large());
    }
    let archive =
        ZipArchive::new(Cursor::new(&bytes[..])).map_err(|_| "it is no whole .npz file")?;
    let mut arrays = Arrays { archive, bytes_left: MAX_POLICY_BYTES };
    let in_settings = |cause: &dyn Display| format!("its settings: {cause}");

    let text: Vec<String> =
        arrays.open("settings")?.into_vec().map_err(|error| in_array("settings", &error))?;
    let settings: serde_json::Value =
        serde_json::from_str(&text.concat()).map_err(|it| in_settings(&it))?;
    let format =
        settings["format"].as_u64().filter(|it| FORMATS.contains(it)).ok_or_else(|| {
            let (theirs, last) = (&settings["format"], FORMATS.end());
            format!("its format is {theirs}, and this asteroids-rl reads up to format {last}")
        })?;
    let mut settings = Settings::deserialize(settings).map_err(|it| in_settings(&it))?;
    let mut options = Options::from_json(&settings.options).map_err(|it| in_settings(&it))?;
    if format == 1 {
        // What format 1 does not have was ignored.
        settings.memory_layer = None;
        options = Options::from_json(&options.interface().into()).map_err(|it| in_settings(&it))?;
    }
    let rules = Rules::classic().changed(&settings.rules).map_err(|it| in_settings(&it))?;
    let options = options.for_rules(&rules);
    options.check_with(&rules).map_err(|it| in_settings(&it))?;
    if options.obs_type == ObsType::Rgb {
        return Err(r#"a policy sees states, "objects" or "pixels", not "rgb""#.into());
    }

    let mut layer = |prefix: &str, index: usize, stride: u8| {
        let (shape, weights) = arrays.finite(&format!("{prefix}weights_{index}"))?;
        let (_, biases) = arrays.finite(&format!("{prefix}biases_{index}"))?;
        Ok(Weights { shape, weights, biases, stride: stride.into() })
    };
    let encoder = (0..settings.encoder_layers).map(|index| {
        // A dense layer for each object is a convolution whose window is one object.
        layer("encoder_", index, 1)
            .map(|it| Weights { shape: [&[1, 1], &it.shape[..]].concat(), ..it })
    });
    let encoder = encoder.collect::<Result<_, String>>()?;
    let trunk =
        settings.strides.iter().enumerate().map(|(index, stride)| layer("", index, stride.get()));
    let trunk = trunk.collect::<Result<_, String>>()?;
    let memory = settings
        .memory_layer
        .map(|after| Ok::<_, String>((after, [layer("memory_", 0, 1)?, layer("memory_", 1, 1)?])));
    let (objects, outputs) = (settings.encoder_objects, sampling::output_count(options.action_set));
    let network = Network::new(&options, objects, encoder, trunk, memory.transpose()?, outputs)?;
    Ok(Policy {
        sha256: sha256_hex(&bytes),
        bytes,
        options: options.into(),
        rules: rules.into(),
        is_greedy: settings.greedy,
        network,
    })
}
