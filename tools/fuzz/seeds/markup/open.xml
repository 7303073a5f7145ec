<d><style name="a" parent-style-name="a"><text-properties color="#ffffff" display="none" break-before="page"/></style><master-page><header><p>Top</p></header></master-page>
<body><h>Café</h><p style-name="a">One<s/><note-body><p>Note</p></note-body><frame><p>Box</p></frame></p><table-cell><p>é</p></table-cell>
<sp><ph type="title"/><p><r><rPr sz="100"><solidFill><srgbClr val="FFFFFF"/></solidFill></rPr><t>Slide</t></r></p></sp></body></d>
