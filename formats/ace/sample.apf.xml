<?xml version="1.0"?>
<!DOCTYPE source_file SYSTEM "apf.v5.1.1.dtd">
<source_file URI="sample.sgm" SOURCE="newswire" TYPE="text" ENCODING="UTF-8">
<document DOCID="sample">
  <entity ID="E1" TYPE="PER" SUBTYPE="Individual" CLASS="SPC">
    <entity_mention ID="E1-1" TYPE="NAM">
      <extent><charseq START="43" END="53">José Ortega</charseq></extent>
      <head><charseq START="43" END="53">José Ortega</charseq></head>
    </entity_mention>
    <entity_mention ID="E1-2" TYPE="NOM">
      <extent><charseq START="56" END="91">the new president of Lund &amp;amp; Berg</charseq></extent>
      <head><charseq START="64" END="72">president</charseq></head>
    </entity_mention>
    <entity_mention ID="E1-3" TYPE="PRO">
      <extent><charseq START="122" END="123">He</charseq></extent>
      <head><charseq START="122" END="123">He</charseq></head>
    </entity_mention>
  </entity>
  <entity ID="E2" TYPE="ORG" SUBTYPE="Commercial" CLASS="SPC">
    <entity_mention ID="E2-1" TYPE="NAM">
      <extent><charseq START="77" END="91">Lund &amp;amp; Berg</charseq></extent>
      <head><charseq START="77" END="91">Lund &amp;amp; Berg</charseq></head>
    </entity_mention>
  </entity>
  <entity ID="E3" TYPE="GPE" SUBTYPE="Population-Center" CLASS="SPC">
    <entity_mention ID="E3-1" TYPE="NAM">
      <extent><charseq START="105" END="109">Malmö</charseq></extent>
      <head><charseq START="105" END="109">Malmö</charseq></head>
    </entity_mention>
  </entity>
  <timex2 ID="T1">
    <timex2_mention ID="T1-1">
      <extent><charseq START="114" END="119">Monday</charseq></extent>
    </timex2_mention>
  </timex2>
  <relation ID="R1" TYPE="ORG-AFF" SUBTYPE="Employment">
    <relation_argument REFID="E1" ROLE="Arg-1"/>
    <relation_argument REFID="E2" ROLE="Arg-2"/>
    <relation_mention ID="R1-1">
      <extent><charseq START="56" END="91">the new president of Lund &amp;amp; Berg</charseq></extent>
      <relation_mention_argument REFID="E1-2" ROLE="Arg-1">
        <extent><charseq START="56" END="91">the new president of Lund &amp;amp; Berg</charseq></extent>
      </relation_mention_argument>
      <relation_mention_argument REFID="E2-1" ROLE="Arg-2">
        <extent><charseq START="77" END="91">Lund &amp;amp; Berg</charseq></extent>
      </relation_mention_argument>
    </relation_mention>
  </relation>
  <relation ID="R2" TYPE="PHYS" SUBTYPE="Located">
    <relation_argument REFID="T1" ROLE="Time-Within"/>
    <relation_argument REFID="E3" ROLE="Arg-2"/>
    <relation_argument REFID="E1" ROLE="Arg-1"/>
    <relation_mention ID="R2-1">
      <extent><charseq START="43" END="119">José Ortega, the new president of Lund &amp;amp; Berg, arrived in
Malmö on Monday</charseq></extent>
      <relation_mention_argument REFID="T1-1" ROLE="Time-Within">
        <extent><charseq START="114" END="119">Monday</charseq></extent>
      </relation_mention_argument>
      <relation_mention_argument REFID="E3-1" ROLE="Arg-2">
        <extent><charseq START="105" END="109">Malmö</charseq></extent>
      </relation_mention_argument>
      <relation_mention_argument REFID="E1-1" ROLE="Arg-1">
        <extent><charseq START="43" END="53">José Ortega</charseq></extent>
      </relation_mention_argument>
    </relation_mention>
  </relation>
</document>
</source_file>
