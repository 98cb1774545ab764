<tool id="cnseg_count_reads" name="cnseg count reads" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>in bins or capture targets, for copy-number analysis</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="about" operation="operation_3793"/>
    <command detect_errors="exit_code"><![CDATA[
#set $files = [('', $inputs), ('--targets', $targets), ('--fasta', @FASTA@)]
@LINK_FILES@
cnseg count-reads
@FILES@
@BUILT_IN_FASTA@
@RENAME@
@COUNT_READS_FLAGS@
    ]]></command>
    <inputs>
        <expand macro="aligned_reads"/>
        <expand macro="targets"/>
        <expand macro="reference" help="The genome that the reads were aligned to. It gives each bin's GC content, with which cnseg normalize removes GC bias."/>
        <expand macro="rename"/>
        <expand macro="count_reads_options"/>
        <expand macro="extras"/>
    </inputs>
    <outputs>
        <expand macro="result" name="output" format="tabular" label="read counts" kind="counts"/>
        <expand macro="provenance"/>
    </outputs>
    <tests>
        <!-- samtools counts 321 reads of mapping quality 20 in the first bin. -->
        <test expect_num_outputs="2">
            <param name="inputs" value="reads/tumour.bam" ftype="bam"/>
            <conditional name="reference">
                <param name="source" value="cached"/>
                <param name="built_in" value="made_up"/>
            </conditional>
            <param name="bin_size" value="5000"/>
            <output name="output" ftype="tabular">
                <assert_contents>
                    <has_n_lines n="481"/>
                    <has_line_matching expression="tumour\tchr1\t0\t5000\t321\ton\t0\.48.*"/>
                </assert_contents>
            </output>
            <output name="provenance" ftype="json">
                <assert_contents>
                    <has_text text="&quot;bin_size&quot;: 5000"/>
                    <has_text text="sha256"/>
                </assert_contents>
            </output>
        </test>
        <!-- Targets, with no filter on quality or duplicates. -->
        <test expect_num_outputs="1">
            <param name="inputs" value="reads/tumour.bam" ftype="bam"/>
            <param name="targets" value="reads/targets.bed" ftype="bed"/>
            <param name="min_mapq" value="0"/>
            <param name="keep_duplicates" value="true"/>
            <param name="extras" value_json="[]"/>
            <output name="output" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="tumour\tchr1\t200000\t201000\t93\ton\t.*"/>
                    <has_line_matching expression="tumour\tchr1\t0\t\d+\t\d+\toff\t.*"/>
                </assert_contents>
            </output>
        </test>
        <!-- Targets of another genome. -->
        <test expect_failure="true" expect_exit_code="1">
            <param name="inputs" value="reads/tumour.bam" ftype="bam"/>
            <param name="targets" value="tumours/genes.bed" ftype="bed"/>
            <assert_stderr>
                <has_text text="Check the build"/>
            </assert_stderr>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Counts the reads of a BAM or CRAM file in bins along the genome, or in capture targets and the space between them.
A read pair counts once. Duplicates, secondary and supplementary alignments, and reads of low mapping quality are left
out unless you ask for them.

Count tumours and their normals with the same targets and bin size, then give the counts to **cnseg normalize**.

**Output**

A table with a row for each bin: its position and read count, and its GC content if you chose a reference genome.

@CHAIN@
    ]]></help>
    <expand macro="citations"/>
</tool>
