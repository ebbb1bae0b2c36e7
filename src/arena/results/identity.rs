//! What makes episodes alike, so that they may be pooled or paired.

use std::collections::BTreeSet;
use std::sync::Arc;

use engine::game::Rules;
use engine::game::rules::RuleSpec;
use engine::seeds;
use engine::text::listed;
use serde::Serialize;
use serde_json::json;
use sim::env::{ActionSet, OPTIONS_KEY, Options, RandomRules};
use sim::replay::{DEFAULT_MAX_TICKS, Replay};
use sim::tasks::{IDS, Task};

/// An agent, as a replay names it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct AgentId {
    /// Its name, or "play", "takeover" or "unknown".
    pub name: String,
    /// The digest of its files, if it has any.
    pub sha256: Option<String>,
}

impl AgentId {
    fn of(replay: &Replay, player: usize) -> Self {
        let sha256 = replay.agent_sha256_of(player).map(Into::into);
        Self { name: replay.source_of(player).into(), sha256 }
    }
}

impl std::fmt::Display for AgentId {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        // A policy's name holds its digest already.
        let digest = self.sha256.as_ref().filter(|_| !self.name.starts_with("policy-"));
        write!(out, "{}", self.name)?;
        digest.map_or(Ok(()), |digest| write!(out, " (SHA-256 {digest:.12})"))
    }
}

/// Who played, and under which conditions. Episodes with one identity are one experiment.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Identity {
    /// The subject. There is none where every seat counts, as in a tournament's page.
    pub agent: Option<AgentId>,
    /// The agents of the other teams.
    pub opponents: BTreeSet<AgentId>,
    /// The other agents of the subject's team.
    pub teammates: BTreeSet<AgentId>,
    /// The digest of the salt, if there was one.
    pub salt_sha256: Option<String>,
    /// The env's options, the levels among them.
    pub options: Options,
    /// Those that are drawn for each episode have the values of the seed 0.
    #[serde(skip)]
    rules: Arc<Rules>,
}

impl Identity {
    /// That of `subject` in a replay with these options, which have passed their check.
    pub fn of(replay: &Replay, mut options: Options, subject: Option<usize>) -> Self {
        if !replay.metadata.contains_key(OPTIONS_KEY) {
            // These were inferred from this one game.
            options.action_set = ActionSet::Buttons;
            options.max_episode_ticks = DEFAULT_MAX_TICKS;
        }
        if subject.is_none() && replay.tournament_game().is_some() {
            // These were fitted to this game's two agents.
            (options.action_set, options.frameskip) = (ActionSet::Ale, 1);
        }
        if !seeds::is_for_evaluation(replay.episode_seed()) {
            options.evaluation_rules = RandomRules::default();
        }
        let params = replay.rules().params();
        let others = |is_teammate: bool| {
            let Some(subject) = subject else { return BTreeSet::new() };
            let players = (0..replay.players()).filter(|&player| {
                player != subject && params.team_with(subject).contains(player) == is_teammate
            });
            players.map(|player| AgentId::of(replay, player)).collect()
        };
        Self {
            agent: subject.map(|player| AgentId::of(replay, player)),
            opponents: others(false),
            teammates: others(true),
            salt_sha256: replay.salt_sha256().map(Into::into),
            rules: options.rules_of(replay.rules().clone(), 0),
            options,
        }
    }

    /// The first way in which two agents were not set the same task, in words. An agent chooses
    /// what it observes and how its actions are encoded, but not how often it acts.
    pub fn other_conditions(&self, other: &Self) -> Option<String> {
        let Options { obs_type, screen_size, frame_stack, .. } = self.options;
        let Options { action_set, observe_rules, observe_cost, .. } = self.options;
        let choices = Options { obs_type, screen_size, frame_stack, ..other.options.clone() };
        let options = Options { action_set, observe_rules, observe_cost, ..choices };
        let is_own_teammate = |it: &Self| {
            it.teammates.iter().map(|it| &it.name).eq(it.agent.iter().map(|it| &it.name))
        };
        let salt =
            |it: &Self| it.salt_sha256.as_ref().map_or("none".into(), |it| format!("{it:.12}"));
        let words = if self.rules != other.rules {
            ["rules".into(), self.rules_in_words(), other.rules_in_words()]
        } else if let Some((key, ours, theirs)) = self.options.first_difference(&options) {
            [key.into(), ours.to_string(), theirs.to_string()]
        } else if self.opponents != other.opponents {
            ["opponents".into(), listed(&self.opponents), listed(&other.opponents)]
        } else if self.teammates != other.teammates
            && ![self, other].into_iter().all(is_own_teammate)
        {
            ["team-mates".into(), listed(&self.teammates), listed(&other.teammates)]
        } else if self.salt_sha256 != other.salt_sha256 {
            ["salt".into(), salt(self), salt(other)]
        } else {
            return None;
        };
        let [what, ours, theirs] = words;
        Some(format!("{what}: {ours}, against {theirs}"))
    }

    /// The first way in which they differ at all, in words.
    pub fn difference(&self, other: &Self) -> Option<String> {
        if self == other {
            return None;
        } else if self.agent != other.agent {
            return Some(format!(
                "agent: {}, against {}",
                listed(&self.agent),
                listed(&other.agent)
            ));
        }
        let option = self.options.first_difference(&other.options);
        let option = option.map(|(key, ours, theirs)| format!("{key}: {ours}, against {theirs}"));
        self.other_conditions(other).or(option)
    }

    /// The built-in task that has these rules, and draws the same ones: with these options, if one has.
    fn built_in_task(&self) -> Option<&'static Task> {
        IDS.iter()
            .flat_map(|(id, _)| Task::built_in(id))
            .filter(|task| {
                task.options().random_rules == self.options.random_rules
                    && self.options.rules_of(task.rules.clone(), 0) == self.rules
            })
            .min_by_key(|task| **task.options() != self.options)
    }

    /// The name of its rules, or how they differ from a preset.
    pub fn rules_in_words(&self) -> String {
        let draws = self.options.random_rules.draws();
        if draws.is_empty() {
            return self.rules.description();
        } else if let Some(id) = self.built_in_task().and_then(|task| task.name.clone()) {
            return id;
        }
        let drawn = Vec::from_iter(draws.iter().flat_map(|it| &RuleSpec::ALL[it.rules.clone()]));
        let fixed = self.rules.changes_from(&Rules::classic()).into_iter();
        let fixed = fixed.filter(|(key, _)| drawn.iter().all(|rule| rule.key != key));
        let fixed = fixed.map(|(key, value)| format!("{key} = {value}"));
        let drawn = draws.iter().map(|draw| format!("{} drawn", draw.key));
        format!("classic with {}", listed(fixed.chain(drawn)))
    }

    /// The options that differ from those of the built-in task with its rules, or from the defaults.
    pub fn options_in_words(&self) -> String {
        let usual = self.built_in_task().map(|task| Options::clone(task.options()));
        let (ours, usual) = (json!(self.options), json!(usual.unwrap_or_default()));
        let is_shown = |key| self.agent.is_some() || !Options::INTERFACE_KEYS.contains(&key);
        let changed = Options::keys().filter(|&key| ours[key] != usual[key] && is_shown(key));
        listed(changed.map(|key| match &ours[key] {
            serde_json::Value::Null => format!("no {key}"),
            value => format!("{key} = {value}"),
        }))
    }
}
