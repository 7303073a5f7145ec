//! The template `convert`, which prints a measure in two units: "5 kilometres (3.1 mi)".

use super::call::Call;

/// A unit's code on the wiki, its symbol, its names for one and for many, its size in SI, and its usual counterpart.
type Unit = (&'static str, &'static str, &'static str, &'static str, f64, &'static str);

#[rustfmt::skip]
const UNITS: [Unit; 24] = [
    ("mm", "mm", "millimetre", "millimetres", 0.001, "in"),
    ("cm", "cm", "centimetre", "centimetres", 0.01, "in"),
    ("m", "m", "metre", "metres", 1.0, "ft"),
    ("km", "km", "kilometre", "kilometres", 1000.0, "mi"),
    ("in", "in", "inch", "inches", 0.0254, "mm"),
    ("ft", "ft", "foot", "feet", 0.3048, "m"),
    ("yd", "yd", "yard", "yards", 0.9144, "m"),
    ("mi", "mi", "mile", "miles", 1609.344, "km"),
    ("nmi", "nmi", "nautical mile", "nautical miles", 1852.0, "km"),
    ("m2", "m2", "square metre", "square metres", 1.0, "sqft"),
    ("km2", "km2", "square kilometre", "square kilometres", 1e6, "sqmi"),
    ("ha", "ha", "hectare", "hectares", 1e4, "acre"),
    ("sqft", "sq ft", "square foot", "square feet", 0.092_903_04, "m2"),
    ("sqmi", "sq mi", "square mile", "square miles", 2_589_988.110_336, "km2"),
    ("acre", "acres", "acre", "acres", 4_046.856_422_4, "ha"),
    ("g", "g", "gram", "grams", 0.001, "oz"),
    ("kg", "kg", "kilogram", "kilograms", 1.0, "lb"),
    ("oz", "oz", "ounce", "ounces", 0.028_349_523_125, "g"),
    ("lb", "lb", "pound", "pounds", 0.453_592_37, "kg"),
    ("km/h", "km/h", "kilometre per hour", "kilometres per hour", 1.0 / 3.6, "mph"),
    ("mph", "mph", "mile per hour", "miles per hour", 0.447_04, "km/h"),
    ("kn", "kn", "knot", "knots", 1852.0 / 3600.0, "km/h"),
    ("C", "°C", "°C", "°C", 1.0, "F"),
    ("F", "°F", "°F", "°F", 1.0 / 1.8, "C"),
];
/// The words that join the two ends of a range.
const JOINS: [&str; 7] = ["to", "and", "or", "by", "x", "-", "–"];
const MOST_DECIMALS: i32 = 12;

fn unit(code: &str) -> Option<&'static Unit> {
    UNITS.iter().find(|unit| unit.0 == code.trim_start_matches('°'))
}

/// A unit that is not listed is printed as its code, with no counterpart.
pub fn converted(call: &Call, abbreviated: bool) -> Option<String> {
    let (amounts, join, rest) = match call.numbered.as_slice() {
        [low, join, high, rest @ ..] if JOINS.contains(&join.trim_end_matches("(-)")) => {
            (vec![*low, *high], join.trim_end_matches("(-)"), rest)
        }
        [amount, rest @ ..] => (vec![*amount], "", rest),
        [] => return None,
    };
    let join = if ["-", "–"].contains(&join) { "–".to_owned() } else { format!(" {join} ") };
    let given = Vec::from_iter(amounts.iter().map(|amount| grouped(amount))).join(&join);
    let (code, wishes) = rest.split_first()?;
    let Some(from) = unit(code) else { return Some(format!("{given} {code}")) };
    let name = match call.named("abbr") {
        Some("on" | "in") => format!(" {}", from.1),
        None if abbreviated => format!(" {}", from.1),
        _ if call.named("adj") == Some("on") => format!("-{}", from.2),
        _ => format!(" {}", if given == "1" { from.2 } else { from.3 }),
    };
    let given = given + &if call.named("sp") == Some("us") { name.replace("metre", "meter") } else { name };

    let decimals = wishes.iter().find_map(|wish| wish.parse().ok());
    let wanted = wishes.iter().find(|wish| !wish.is_empty() && wish.parse::<i32>().is_err());
    let figures = call.named("sigfig").and_then(|figures| figures.parse().ok());
    let other = unit(wanted.map_or(from.5, |codes| codes.split(' ').next().unwrap_or_default())).and_then(|to| {
        let amounts = amounts.iter().map(|amount| in_unit(amount, from, to, decimals, figures));
        let name = if call.named("abbr") == Some("off") { to.3 } else { to.1 };
        Some(format!("{} {name}", amounts.collect::<Option<Vec<_>>>()?.join(&join)))
    });
    Some(match other {
        Some(other) if call.named("disp") == Some("or") => format!("{given} or {other}"),
        Some(other) => format!("{given} ({other})"),
        None => given,
    })
}

/// Unless told otherwise, it is about as exact as the amount given, and has at least two figures.
fn in_unit(written: &str, from: &Unit, to: &Unit, decimals: Option<i32>, figures: Option<u8>) -> Option<String> {
    let written = written.replace(',', "").replace('−', "-");
    let amount = written.parse::<f64>().ok()?;
    let freezing = |unit: &Unit| if unit.0 == "F" { 32.0 } else { 0.0 };
    let value = Some((amount - freezing(from)) * from.4 / to.4 + freezing(to)).filter(|value| value.is_finite())?;
    let own = match written.split_once('.') {
        Some((_, fraction)) => fraction.len() as f64,
        None => -((written.len() - written.trim_end_matches('0').len()) as f64),
    };
    let for_figures = |figures: u8| f64::from(figures) - 1.0 - value.abs().log10().floor();
    let usual = match figures {
        _ if value == 0.0 => 0.0,
        Some(figures) => for_figures(figures),
        None if from.1.starts_with('°') => own.max(0.0),
        None => (own + (2.0 * to.4 / from.4).log10()).floor().max(for_figures(2)),
    };
    let decimals = decimals.unwrap_or(usual as i32).clamp(-MOST_DECIMALS, MOST_DECIMALS);
    let rounded = (value * 10_f64.powi(decimals)).round() / 10_f64.powi(decimals);
    Some(grouped(&format!("{rounded:.*}", decimals.max(0) as usize)))
}

/// With a comma between the thousands, and a true minus sign.
pub fn grouped(number: &str) -> String {
    let (sign, number) = number.strip_prefix('-').map_or(("", number), |number| ("−", number));
    let (whole, rest) = number.split_at(number.bytes().take_while(u8::is_ascii_digit).count());
    let whole = whole.parse::<u64>().map_or_else(|_| whole.to_owned(), crate::model::numerals::number);
    format!("{sign}{whole}{rest}")
}

#[cfg(test)]
mod tests {
    use super::super::templates::shown;

    #[test]
    fn a_measure_is_given_in_both_units() {
        for (call, printed) in [
            ("convert|5|km|mi", "5 kilometres (3.1 mi)"),
            ("convert|1000|m", "1,000 metres (3,300 ft)"),
            ("convert|100|ft|m|adj=on", "100-foot (30 m)"),
            ("cvt|366|km|0", "366 km (227 mi)"),
            ("convert|-4|to|22|C", "−4 to 22 °C (25 to 72 °F)"),
            ("convert|1|km|sp=us", "1 kilometer (0.62 mi)"),
            ("convert|3|furlong", "3 furlong"),
            ("convert|many|kg", "many kilograms"),
        ] {
            assert_eq!(shown(call).as_deref(), Some(printed));
        }
    }
}
