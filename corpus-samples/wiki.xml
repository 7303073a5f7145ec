<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">
  <siteinfo>
    <sitename>Sample wiki</sitename>
    <base>https://wiki.example.org/wiki/Main_Page</base>
  </siteinfo>
  <page>
    <title>Green roof</title>
    <ns>0</ns>
    <revision>
      <timestamp>2026-06-01T10:00:00Z</timestamp>
      <text xml:space="preserve">A '''green roof''' carries a thin bed of soil and low plants on top of a [[waterproofing|waterproof]] layer.&lt;ref&gt;A sample.&lt;/ref&gt; The bed holds back rain for some hours, which spares the [[storm drain]]s, and it keeps the rooms below cooler through a summer afternoon.

== Weight ==
Wet soil is heavy, so an older building often needs stronger beams before it can be planted.</text>
    </revision>
  </page>
</mediawiki>
