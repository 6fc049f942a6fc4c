//! Draws the races as a bar chart in SVG.

use std::fmt::Write;

const WIDTH: f64 = 760.0;
/// Where the bars start, and how long the longest is.
const LEFT: f64 = 150.0;
const LONGEST: f64 = 460.0;
const ROW: f64 = 20.0;

const STYLE: &str = "text { font: 13px sans-serif; fill: #1f2328 } .title { font-size: 16px } \
    .title, .race, text.ours { font-weight: bold } .note { fill: #59636e } \
    rect.ours { fill: #0969da } rect.peer { fill: #afb8c1 }";

/// The times of races, each of which has one bar for Stratir and one for each peer.
#[derive(Default)]
pub(crate) struct Chart {
    races: Vec<Bars>,
}

struct Bars {
    name: String,
    ours: f64,
    peers: Vec<(String, f64)>,
}

impl Chart {
    /// Adds a peer's time to a race. Stratir's bar is that of the race's first heat.
    pub(crate) fn add(&mut self, race: &str, ours: f64, peer: &str, seconds: f64) {
        let peer = (peer.to_owned(), seconds);
        match self.races.iter_mut().find(|known| known.name == race) {
            Some(known) => known.peers.push(peer),
            None => self.races.push(Bars { name: race.to_owned(), ours, peers: vec![peer] }),
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.races.is_empty()
    }

    /// Each race has its own scale, so that a slow one does not flatten the rest.
    pub(crate) fn draw(&self, title: &str, subtitle: &str) -> String {
        let mut body = text(16.0, 28.0, "title", title) + &text(16.0, 48.0, "note", subtitle);
        let mut y = 52.0;
        for race in &self.races {
            y += 1.4 * ROW;
            body += &text(16.0, y, "race", &race.name);
            let slowest = race.peers.iter().map(|peer| peer.1).fold(race.ours, f64::max);
            let peers = race.peers.iter().map(|(name, seconds)| (name.as_str(), *seconds, "peer"));
            for (name, seconds, class) in [("Stratir", race.ours, "ours")].into_iter().chain(peers) {
                y += ROW;
                let length = (LONGEST * seconds / slowest).max(1.0);
                let ratio = if class == "peer" { format!(" ({:.2}×)", seconds / race.ours) } else { String::new() };
                body += &text(28.0, y, class, name);
                _ = writeln!(
                    body,
                    r#"<rect class="{class}" x="{LEFT}" y="{}" width="{length:.1}" height="14"/>"#,
                    y - 12.0
                );
                body += &text(LEFT + length + 6.0, y, class, &format!("{seconds:.2} s{ratio}"));
            }
        }
        let height = y + ROW;
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}">
<style>{STYLE}</style>
<rect width="100%" height="100%" fill="white"/>
{body}</svg>
"#
        )
    }
}

fn text(x: f64, y: f64, class: &str, content: &str) -> String {
    let content = content.replace('&', "&amp;").replace('<', "&lt;");
    format!("<text class=\"{class}\" x=\"{x:.1}\" y=\"{y}\">{content}</text>\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn peers_of_one_race_share_its_bar_and_scale() {
        let mut chart = Chart::default();
        chart.add("a < b", 1.0, "slow", 4.0);
        chart.add("a < b", 1.1, "fast", 2.0);
        let picture = chart.draw("title", "subtitle");
        assert_eq!(picture.matches(">Stratir<").count(), 1);
        for part in ["a &lt; b", r#"width="115.0""#, r#"width="230.0""#, r#"width="460.0""#, "4.00 s (4.00×)"] {
            assert!(picture.contains(part), "{part} is not in {picture}");
        }
    }
}
