//! The policy file. `docs/training.md` describes it.

use std::io::{Cursor, Read};

use npyz::{NpyFile, Order};
use serde::Deserialize;
use zip::ZipArchive;

use super::network::{Network, Weights};
use super::{MAX_POLICY_BYTES, Policy};
use crate::env::{ActionSet, ObsType, Options, actions};
use crate::game::{Input, Rules};

const FORMAT: u64 = 1;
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
}

struct Arrays<'a> {
    archive: ZipArchive<Cursor<&'a [u8]>>,
    bytes_left: u64,
}

impl Arrays<'_> {
    fn get<T: npyz::Deserialize>(&mut self, name: &str) -> Result<(Vec<usize>, Vec<T>), String> {
        let mut bytes = Vec::new();
        let entry = self
            .archive
            .by_name(&format!("{name}.npy"))
            .map_err(|_| format!("it has no array {name:?}"))?;
        let at = |cause: &dyn std::fmt::Display| format!("array {name:?}: {cause}");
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
        let array = NpyFile::new(&bytes[..]).map_err(|error| at(&error))?;
        let item_bytes = array.dtype().num_bytes().unwrap_or(usize::MAX) as u64;
        let claimed =
            array.shape().iter().try_fold(item_bytes, |size, &side| size.checked_mul(side.max(1)));
        if claimed.is_none_or(|size| size > bytes.len() as u64) || array.order() != Order::C {
            return Err(at(&"it must be whole, and in C order"));
        }
        let shape = array.shape().iter().map(|&side| side as usize).collect();
        Ok((shape, array.into_vec().map_err(|error| at(&error))?))
    }

    fn finite(&mut self, name: &str) -> Result<(Vec<usize>, Vec<f32>), String> {
        let (shape, values) = self.get::<f32>(name)?;
        let is_finite = values.iter().all(|value| value.is_finite());
        is_finite
            .then_some((shape, values))
            .ok_or_else(|| format!("array {name:?} holds NaN or infinity"))
    }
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
    let in_settings = |cause: &dyn std::fmt::Display| format!("its settings: {cause}");

    let settings: serde_json::Value =
        serde_json::from_str(&arrays.get::<String>("settings")?.1.concat())
            .map_err(|it| in_settings(&it))?;
    if settings["format"] != FORMAT {
        return Err(format!(
            "its format is {}, and this asteroids-rl reads format {FORMAT}",
            settings["format"]
        ));
    }
    let settings = Settings::deserialize(settings).map_err(|it| in_settings(&it))?;
    let options = Options::from_json(&settings.options).map_err(|it| in_settings(&it))?;
    let rules = Rules::classic().changed(&settings.rules).map_err(|it| in_settings(&it))?;
    if options.obs_type == ObsType::Rgb {
        return Err(r#"a policy sees "state", "objects" or "pixels", not "rgb""#.into());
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
    let actions = match options.action_set {
        ActionSet::Ale => actions::ALE.len(),
        ActionSet::Buttons => usize::from(Input::all().bits()) + 1,
    };
    let network = Network::new(&options, settings.encoder_objects, encoder, trunk, actions)?;
    Ok(Policy { bytes, options, rules: rules.into(), is_greedy: settings.greedy, network })
}
