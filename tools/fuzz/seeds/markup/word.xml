<document><style styleId="a"><name val="heading 1"/><basedOn val="a"/></style><body><p><pPr><pStyle val="a"/></pPr><r><t>Café</t><br type="page"/></r></p>
<p><r><t>ha</t></r><r><rPr><vanish/></rPr><t>q</t></r><r><t>rbour é</t><footnoteReference id="1"/><drawing><txbxContent><p><r><t>Box</t></r></p></txbxContent></drawing></r></p>
<tbl><tc><p><r><rPr><color val="FFFFFF"/><sz val="2"/></rPr><fldChar fldCharType="begin"/><fldChar fldCharType="separate"/><t>x &amp; y</t></r></p></tc></tbl></body><footnote id="1"><p><r><t>Note</t></r></p></footnote></document>
