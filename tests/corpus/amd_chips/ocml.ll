; ModuleID = 'LLVMDialectModule'
source_filename = "LLVMDialectModule"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgpu9.42-amd-amdhsa"

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: readwrite)
define amdgpu_kernel void @ocml_kernel(ptr addrspace(1) inreg nofree readonly captures(none) %0, ptr addrspace(1) inreg nofree writeonly captures(none) %1, ptr addrspace(1) inreg nofree readnone captures(none) %2, ptr addrspace(1) inreg nofree readnone captures(none) %3) local_unnamed_addr #0 !dbg !6 {
  %5 = tail call i32 @llvm.amdgcn.workitem.id.x(), !dbg !13
  %6 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %0, i16 0, i64 2147483646, i32 159744), !dbg !14
  %7 = shl nuw nsw i32 %5, 2, !dbg !14
  %8 = and i32 %7, 252, !dbg !14
  %9 = tail call float @llvm.amdgcn.raw.ptr.buffer.load.f32(ptr addrspace(8) %6, i32 %8, i32 0, i32 0), !dbg !14
  %10 = bitcast float %9 to <1 x float>, !dbg !14
  %11 = extractelement <1 x float> %10, i64 0, !dbg !14
  %12 = tail call float @llvm.fabs.f32(float %11), !dbg !15
  %13 = fcmp olt float %12, 6.250000e-01, !dbg !15
  br i1 %13, label %14, label %22, !dbg !15

14:                                               ; preds = %4
  %15 = fmul nnan float %11, %11, !dbg !15
  %16 = tail call nnan float @llvm.fmuladd.f32(float %15, float f0xBBBAC73D, float f0x3CA908C9), !dbg !15
  %17 = tail call noundef float @llvm.fmuladd.f32(float %15, float %16, float f0xBD5C1C4E), !dbg !15
  %18 = tail call noundef float @llvm.fmuladd.f32(float %15, float %17, float f0x3E088382), !dbg !15
  %19 = tail call noundef float @llvm.fmuladd.f32(float %15, float %18, float f0xBEAAAA99), !dbg !15
  %20 = fmul float %12, %19, !dbg !15
  %21 = tail call noundef float @llvm.fmuladd.f32(float %15, float %20, float %12), !dbg !15
  br label %__ocml_tanh_f32.exit, !dbg !15

22:                                               ; preds = %4
  %23 = fmul float %12, 2.000000e+00, !dbg !15
  %24 = tail call noundef float @llvm.exp.f32(float %23), !dbg !15
  %25 = fadd float %24, 1.000000e+00, !dbg !15
  %26 = tail call float @llvm.amdgcn.rcp.f32(float %25), !dbg !15
  %27 = tail call noundef float @llvm.fmuladd.f32(float %26, float -2.000000e+00, float 1.000000e+00), !dbg !15
  br label %__ocml_tanh_f32.exit, !dbg !15

__ocml_tanh_f32.exit:                             ; preds = %14, %22
  %28 = phi float [ %21, %14 ], [ %27, %22 ], !dbg !15
  %29 = tail call noundef float @llvm.copysign.f32(float %28, float %11), !dbg !15
  %30 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %1, i16 0, i64 2147483646, i32 159744), !dbg !16
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.f32(float %29, ptr addrspace(8) %30, i32 %8, i32 0, i32 0), !dbg !16
  %31 = fcmp olt float %12, 1.000000e+00, !dbg !17
  br i1 %31, label %32, label %40, !dbg !17

32:                                               ; preds = %__ocml_tanh_f32.exit
  %33 = fmul nnan float %11, %11, !dbg !17
  %34 = tail call noundef float @llvm.fmuladd.f32(float %33, float f0xBA1345E1, float f0x3BA10414), !dbg !17
  %35 = tail call noundef float @llvm.fmuladd.f32(float %33, float %34, float f0xBCDAC9B8), !dbg !17
  %36 = tail call noundef float @llvm.fmuladd.f32(float %33, float %35, float f0x3DE703BE), !dbg !17
  %37 = tail call noundef float @llvm.fmuladd.f32(float %33, float %36, float f0xBEC09330), !dbg !17
  %38 = tail call noundef float @llvm.fmuladd.f32(float %33, float %37, float f0x3E0375D0), !dbg !17
  %39 = tail call float @llvm.fma.f32(float %12, float %38, float %12), !dbg !17
  br label %__ocml_erf_f32.exit, !dbg !17

40:                                               ; preds = %__ocml_tanh_f32.exit
  %41 = tail call noundef float @llvm.fmuladd.f32(float %12, float f0x378E98AB, float f0xB9C68948), !dbg !17
  %42 = tail call noundef float @llvm.fmuladd.f32(float %12, float %41, float f0x3B7CD369), !dbg !17
  %43 = tail call noundef float @llvm.fmuladd.f32(float %12, float %42, float f0xBCC618B2), !dbg !17
  %44 = tail call noundef float @llvm.fmuladd.f32(float %12, float %43, float f0x3DDA74E4), !dbg !17
  %45 = tail call noundef float @llvm.fmuladd.f32(float %12, float %44, float f0x3F228AFD), !dbg !17
  %46 = tail call noundef float @llvm.fmuladd.f32(float %12, float %45, float f0x3E03C728), !dbg !17
  %47 = tail call float @llvm.fma.f32(float %12, float %46, float %12), !dbg !17
  %48 = fneg float %47, !dbg !17
  %49 = tail call noundef float @llvm.exp.f32(float %48), !dbg !17
  %50 = fsub float 1.000000e+00, %49, !dbg !17
  br label %__ocml_erf_f32.exit, !dbg !17

__ocml_erf_f32.exit:                              ; preds = %32, %40
  %51 = phi float [ %39, %32 ], [ %50, %40 ], !dbg !17
  %52 = tail call noundef float @llvm.copysign.f32(float %51, float %11), !dbg !17
  %53 = or disjoint i32 %8, 256, !dbg !18
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.f32(float %52, ptr addrspace(8) %30, i32 %53, i32 0, i32 0), !dbg !18
  %54 = fcmp olt float %11, f0x00800000, !dbg !19
  %55 = fmul float %11, f0x4B800000, !dbg !19
  %56 = select i1 %54, float %55, float %11, !dbg !19
  %57 = tail call float @llvm.amdgcn.rsq.f32(float %56), !dbg !19
  %58 = fmul float %57, 4.096000e+03, !dbg !19
  %59 = select i1 %54, float %58, float %57, !dbg !19
  %60 = or disjoint i32 %8, 512, !dbg !20
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.f32(float %59, ptr addrspace(8) %30, i32 %60, i32 0, i32 0), !dbg !20
  %61 = fcmp olt float %12, 1.310720e+05, !dbg !21
  br i1 %61, label %62, label %69, !dbg !21

62:                                               ; preds = %__ocml_erf_f32.exit
  %63 = fmul nnan float %12, f0x3F22F983, !dbg !21
  %64 = tail call float @llvm.rint.f32(float %63), !dbg !21
  %65 = tail call float @llvm.fma.f32(float %64, float f0xBFC90FDA, float %12), !dbg !21
  %66 = tail call float @llvm.fma.f32(float %64, float f0xB3A22168, float %65), !dbg !21
  %67 = tail call float @llvm.fma.f32(float %64, float f0xA7C234C4, float %66), !dbg !21
  %68 = fptosi float %64 to i32, !dbg !21
  %.pre.i = bitcast float %12 to i32, !dbg !21
  br label %__ocml_sin_f32.exit, !dbg !21

69:                                               ; preds = %__ocml_erf_f32.exit
  %70 = bitcast float %12 to i32, !dbg !21
  %71 = lshr i32 %70, 23, !dbg !21
  %72 = add nsw i32 %71, -120, !dbg !21
  %73 = icmp ugt i32 %72, 63, !dbg !21
  %74 = select i1 %73, i32 -64, i32 0, !dbg !21
  %75 = add nsw i32 %74, %72, !dbg !21
  %76 = icmp ugt i32 %75, 31, !dbg !21
  %77 = select i1 %76, i32 -32, i32 0, !dbg !21
  %78 = add nsw i32 %77, %75, !dbg !21
  %79 = icmp ugt i32 %78, 31, !dbg !21
  %80 = select i1 %79, i32 -32, i32 0, !dbg !21
  %81 = add nsw i32 %80, %78, !dbg !21
  %82 = icmp eq i32 %81, 0, !dbg !21
  %83 = and i32 %70, 8388607, !dbg !21
  %84 = or disjoint i32 %83, 8388608, !dbg !21
  %85 = zext nneg i32 %84 to i64, !dbg !21
  %86 = mul nuw nsw i64 %85, 4266746795, !dbg !21
  %87 = lshr i64 %86, 32, !dbg !21
  %88 = mul nuw nsw i64 %85, 1011060801, !dbg !21
  %89 = add nuw nsw i64 %87, %88, !dbg !21
  %90 = lshr i64 %89, 32, !dbg !21
  %91 = mul nuw nsw i64 %85, 3680671129, !dbg !21
  %92 = add nuw nsw i64 %90, %91, !dbg !21
  %93 = lshr i64 %92, 32, !dbg !21
  %94 = mul nuw nsw i64 %85, 4113882560, !dbg !21
  %95 = add nuw nsw i64 %93, %94, !dbg !21
  %96 = trunc i64 %95 to i32, !dbg !21
  %97 = lshr i64 %95, 32, !dbg !21
  %98 = mul nuw nsw i64 %85, 4230436817, !dbg !21
  %99 = add nuw nsw i64 %97, %98, !dbg !21
  %100 = lshr i64 %99, 32, !dbg !21
  %101 = mul nuw nsw i64 %85, 1313084713, !dbg !21
  %102 = add nuw nsw i64 %100, %101, !dbg !21
  %103 = trunc i64 %102 to i32, !dbg !21
  %104 = select i1 %73, i32 %96, i32 %103, !dbg !21
  %105 = trunc i64 %99 to i32, !dbg !21
  %106 = lshr i64 %102, 32, !dbg !21
  %107 = mul nuw nsw i64 %85, 2734261102, !dbg !21
  %108 = add nuw nsw i64 %106, %107, !dbg !21
  %109 = trunc i64 %108 to i32, !dbg !21
  %110 = select i1 %73, i32 %105, i32 %109, !dbg !21
  %111 = select i1 %76, i32 %104, i32 %110, !dbg !21
  %112 = lshr i64 %108, 32, !dbg !21
  %113 = trunc nuw nsw i64 %112 to i32, !dbg !21
  %114 = select i1 %73, i32 %103, i32 %113, !dbg !21
  %115 = select i1 %76, i32 %110, i32 %114, !dbg !21
  %116 = select i1 %79, i32 %111, i32 %115, !dbg !21
  %117 = trunc i64 %92 to i32, !dbg !21
  %118 = select i1 %73, i32 %117, i32 %105, !dbg !21
  %119 = select i1 %76, i32 %118, i32 %104, !dbg !21
  %120 = select i1 %79, i32 %119, i32 %111, !dbg !21
  %121 = sub nsw i32 32, %81, !dbg !21
  %122 = tail call i32 @llvm.fshr.i32(i32 %116, i32 %120, i32 %121), !dbg !21
  %123 = select i1 %82, i32 %116, i32 %122, !dbg !21
  %124 = trunc i64 %89 to i32, !dbg !21
  %125 = select i1 %73, i32 %124, i32 %96, !dbg !21
  %126 = select i1 %76, i32 %125, i32 %118, !dbg !21
  %127 = select i1 %79, i32 %126, i32 %119, !dbg !21
  %128 = tail call i32 @llvm.fshr.i32(i32 %120, i32 %127, i32 %121), !dbg !21
  %129 = select i1 %82, i32 %120, i32 %128, !dbg !21
  %130 = tail call i32 @llvm.fshl.i32(i32 %123, i32 %129, i32 2), !dbg !21
  %131 = lshr i32 %123, 29, !dbg !21
  %132 = and i32 %131, 1, !dbg !21
  %133 = sub nsw i32 0, %132, !dbg !21
  %134 = xor i32 %130, %133, !dbg !21
  %135 = trunc i64 %86 to i32, !dbg !21
  %136 = select i1 %73, i32 %135, i32 %117, !dbg !21
  %137 = select i1 %76, i32 %136, i32 %125, !dbg !21
  %138 = select i1 %79, i32 %137, i32 %126, !dbg !21
  %139 = tail call i32 @llvm.fshr.i32(i32 %127, i32 %138, i32 %121), !dbg !21
  %140 = select i1 %82, i32 %127, i32 %139, !dbg !21
  %141 = tail call i32 @llvm.fshl.i32(i32 %129, i32 %140, i32 2), !dbg !21
  %142 = xor i32 %141, %133, !dbg !21
  %143 = tail call range(i32 0, 33) i32 @llvm.ctlz.i32(i32 %134, i1 false), !dbg !21
  %144 = sub nsw i32 31, %143, !dbg !21
  %145 = tail call i32 @llvm.fshr.i32(i32 %134, i32 %142, i32 %144), !dbg !21
  %146 = tail call i32 @llvm.fshl.i32(i32 %140, i32 %138, i32 2), !dbg !21
  %147 = xor i32 %146, %133, !dbg !21
  %148 = tail call i32 @llvm.fshr.i32(i32 %142, i32 %147, i32 %144), !dbg !21
  %149 = tail call i32 @llvm.fshl.i32(i32 %145, i32 %148, i32 23), !dbg !21
  %150 = tail call range(i32 0, 33) i32 @llvm.ctlz.i32(i32 %149, i1 false), !dbg !21
  %151 = xor i32 %150, -1, !dbg !21
  %152 = tail call i32 @llvm.fshr.i32(i32 %149, i32 %148, i32 %151), !dbg !21
  %153 = lshr i32 %152, 9, !dbg !21
  %.neg1.i.i.i = xor i32 %143, -1, !dbg !21
  %154 = add nuw nsw i32 %143, 1, !dbg !21
  %.neg2.i.i.i = sub nuw nsw i32 %.neg1.i.i.i, %150, !dbg !21
  %.neg3.i.i.i = shl nsw i32 %.neg2.i.i.i, 23, !dbg !21
  %155 = shl i32 %131, 31, !dbg !21
  %156 = or disjoint i32 %155, 864026624, !dbg !21
  %157 = add i32 %156, %.neg3.i.i.i, !dbg !21
  %158 = or disjoint i32 %157, %153, !dbg !21
  %159 = bitcast i32 %158 to float, !dbg !21
  %160 = tail call i32 @llvm.fshl.i32(i32 %154, i32 %145, i32 23), !dbg !21
  %161 = or disjoint i32 %160, %155, !dbg !21
  %162 = xor i32 %161, 1065353216, !dbg !21
  %163 = bitcast i32 %162 to float, !dbg !21
  %164 = fmul float %163, f0x3FC90FDA, !dbg !21
  %165 = fneg float %164, !dbg !21
  %166 = tail call float @llvm.fma.f32(float %163, float f0x3FC90FDA, float %165), !dbg !21
  %167 = tail call float @llvm.fma.f32(float %163, float f0x33A22168, float %166), !dbg !21
  %168 = tail call float @llvm.fma.f32(float %159, float f0x3FC90FDA, float %167), !dbg !21
  %169 = fadd float %164, %168, !dbg !21
  %170 = lshr i32 %123, 30, !dbg !21
  %171 = add nuw nsw i32 %132, %170, !dbg !21
  br label %__ocml_sin_f32.exit, !dbg !21

__ocml_sin_f32.exit:                              ; preds = %62, %69
  %.pre-phi.i = phi i32 [ %.pre.i, %62 ], [ %70, %69 ], !dbg !21
  %.pn3.in.i.i = phi float [ %67, %62 ], [ %169, %69 ], !dbg !21
  %.pn1.in.i.i = phi i32 [ %68, %62 ], [ %171, %69 ], !dbg !21
  %172 = fmul float %.pn3.in.i.i, %.pn3.in.i.i, !dbg !21
  %173 = tail call noundef float @llvm.fmuladd.f32(float %172, float f0xB94C1982, float f0x3C0881C4), !dbg !21
  %174 = tail call noundef float @llvm.fmuladd.f32(float %172, float %173, float f0xBE2AAA9D), !dbg !21
  %175 = fmul float %172, %174, !dbg !21
  %176 = tail call noundef float @llvm.fmuladd.f32(float %.pn3.in.i.i, float %175, float %.pn3.in.i.i), !dbg !21
  %177 = tail call noundef float @llvm.fmuladd.f32(float %172, float f0x37D75334, float f0xBAB64F3B), !dbg !21
  %178 = tail call noundef float @llvm.fmuladd.f32(float %172, float %177, float f0x3D2AABF7), !dbg !21
  %179 = tail call noundef float @llvm.fmuladd.f32(float %172, float %178, float f0xBF000004), !dbg !21
  %180 = tail call noundef float @llvm.fmuladd.f32(float %172, float %179, float 1.000000e+00), !dbg !21
  %181 = and i32 %.pn1.in.i.i, 1, !dbg !21
  %182 = icmp eq i32 %181, 0, !dbg !21
  %.v.i = select i1 %182, float %176, float %180, !dbg !21
  %183 = bitcast float %.v.i to i32, !dbg !21
  %.pn1.i.i = shl i32 %.pn1.in.i.i, 30, !dbg !21
  %184 = and i32 %.pn1.i.i, -2147483648, !dbg !21
  %185 = bitcast float %11 to i32, !dbg !21
  %186 = xor i32 %.pre-phi.i, %185, !dbg !21
  %187 = xor i32 %186, %184, !dbg !21
  %188 = xor i32 %187, %183, !dbg !21
  %189 = bitcast i32 %188 to float, !dbg !21
  %190 = fcmp one float %12, +inf, !dbg !21
  %191 = select i1 %190, float %189, float +qnan, !dbg !21
  %192 = or disjoint i32 %8, 768, !dbg !22
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.f32(float %191, ptr addrspace(8) %30, i32 %192, i32 0, i32 0), !dbg !22
  br i1 %61, label %193, label %200, !dbg !23

193:                                              ; preds = %__ocml_sin_f32.exit
  %194 = fmul nnan float %12, f0x3F22F983, !dbg !23
  %195 = tail call float @llvm.rint.f32(float %194), !dbg !23
  %196 = tail call float @llvm.fma.f32(float %195, float f0xBFC90FDA, float %12), !dbg !23
  %197 = tail call float @llvm.fma.f32(float %195, float f0xB3A22168, float %196), !dbg !23
  %198 = tail call float @llvm.fma.f32(float %195, float f0xA7C234C4, float %197), !dbg !23
  %199 = fptosi float %195 to i32, !dbg !23
  br label %__ocml_cos_f32.exit, !dbg !23

200:                                              ; preds = %__ocml_sin_f32.exit
  %201 = bitcast float %12 to i32, !dbg !23
  %202 = lshr i32 %201, 23, !dbg !23
  %203 = add nsw i32 %202, -120, !dbg !23
  %204 = icmp ugt i32 %203, 63, !dbg !23
  %205 = select i1 %204, i32 -64, i32 0, !dbg !23
  %206 = add nsw i32 %205, %203, !dbg !23
  %207 = icmp ugt i32 %206, 31, !dbg !23
  %208 = select i1 %207, i32 -32, i32 0, !dbg !23
  %209 = add nsw i32 %208, %206, !dbg !23
  %210 = icmp ugt i32 %209, 31, !dbg !23
  %211 = select i1 %210, i32 -32, i32 0, !dbg !23
  %212 = add nsw i32 %211, %209, !dbg !23
  %213 = icmp eq i32 %212, 0, !dbg !23
  %214 = and i32 %201, 8388607, !dbg !23
  %215 = or disjoint i32 %214, 8388608, !dbg !23
  %216 = zext nneg i32 %215 to i64, !dbg !23
  %217 = mul nuw nsw i64 %216, 4266746795, !dbg !23
  %218 = lshr i64 %217, 32, !dbg !23
  %219 = mul nuw nsw i64 %216, 1011060801, !dbg !23
  %220 = add nuw nsw i64 %218, %219, !dbg !23
  %221 = lshr i64 %220, 32, !dbg !23
  %222 = mul nuw nsw i64 %216, 3680671129, !dbg !23
  %223 = add nuw nsw i64 %221, %222, !dbg !23
  %224 = lshr i64 %223, 32, !dbg !23
  %225 = mul nuw nsw i64 %216, 4113882560, !dbg !23
  %226 = add nuw nsw i64 %224, %225, !dbg !23
  %227 = trunc i64 %226 to i32, !dbg !23
  %228 = lshr i64 %226, 32, !dbg !23
  %229 = mul nuw nsw i64 %216, 4230436817, !dbg !23
  %230 = add nuw nsw i64 %228, %229, !dbg !23
  %231 = lshr i64 %230, 32, !dbg !23
  %232 = mul nuw nsw i64 %216, 1313084713, !dbg !23
  %233 = add nuw nsw i64 %231, %232, !dbg !23
  %234 = trunc i64 %233 to i32, !dbg !23
  %235 = select i1 %204, i32 %227, i32 %234, !dbg !23
  %236 = trunc i64 %230 to i32, !dbg !23
  %237 = lshr i64 %233, 32, !dbg !23
  %238 = mul nuw nsw i64 %216, 2734261102, !dbg !23
  %239 = add nuw nsw i64 %237, %238, !dbg !23
  %240 = trunc i64 %239 to i32, !dbg !23
  %241 = select i1 %204, i32 %236, i32 %240, !dbg !23
  %242 = select i1 %207, i32 %235, i32 %241, !dbg !23
  %243 = lshr i64 %239, 32, !dbg !23
  %244 = trunc nuw nsw i64 %243 to i32, !dbg !23
  %245 = select i1 %204, i32 %234, i32 %244, !dbg !23
  %246 = select i1 %207, i32 %241, i32 %245, !dbg !23
  %247 = select i1 %210, i32 %242, i32 %246, !dbg !23
  %248 = trunc i64 %223 to i32, !dbg !23
  %249 = select i1 %204, i32 %248, i32 %236, !dbg !23
  %250 = select i1 %207, i32 %249, i32 %235, !dbg !23
  %251 = select i1 %210, i32 %250, i32 %242, !dbg !23
  %252 = sub nsw i32 32, %212, !dbg !23
  %253 = tail call i32 @llvm.fshr.i32(i32 %247, i32 %251, i32 %252), !dbg !23
  %254 = select i1 %213, i32 %247, i32 %253, !dbg !23
  %255 = trunc i64 %220 to i32, !dbg !23
  %256 = select i1 %204, i32 %255, i32 %227, !dbg !23
  %257 = select i1 %207, i32 %256, i32 %249, !dbg !23
  %258 = select i1 %210, i32 %257, i32 %250, !dbg !23
  %259 = tail call i32 @llvm.fshr.i32(i32 %251, i32 %258, i32 %252), !dbg !23
  %260 = select i1 %213, i32 %251, i32 %259, !dbg !23
  %261 = tail call i32 @llvm.fshl.i32(i32 %254, i32 %260, i32 2), !dbg !23
  %262 = lshr i32 %254, 29, !dbg !23
  %263 = and i32 %262, 1, !dbg !23
  %264 = sub nsw i32 0, %263, !dbg !23
  %265 = xor i32 %261, %264, !dbg !23
  %266 = trunc i64 %217 to i32, !dbg !23
  %267 = select i1 %204, i32 %266, i32 %248, !dbg !23
  %268 = select i1 %207, i32 %267, i32 %256, !dbg !23
  %269 = select i1 %210, i32 %268, i32 %257, !dbg !23
  %270 = tail call i32 @llvm.fshr.i32(i32 %258, i32 %269, i32 %252), !dbg !23
  %271 = select i1 %213, i32 %258, i32 %270, !dbg !23
  %272 = tail call i32 @llvm.fshl.i32(i32 %260, i32 %271, i32 2), !dbg !23
  %273 = xor i32 %272, %264, !dbg !23
  %274 = tail call range(i32 0, 33) i32 @llvm.ctlz.i32(i32 %265, i1 false), !dbg !23
  %275 = sub nsw i32 31, %274, !dbg !23
  %276 = tail call i32 @llvm.fshr.i32(i32 %265, i32 %273, i32 %275), !dbg !23
  %277 = tail call i32 @llvm.fshl.i32(i32 %271, i32 %269, i32 2), !dbg !23
  %278 = xor i32 %277, %264, !dbg !23
  %279 = tail call i32 @llvm.fshr.i32(i32 %273, i32 %278, i32 %275), !dbg !23
  %280 = tail call i32 @llvm.fshl.i32(i32 %276, i32 %279, i32 23), !dbg !23
  %281 = tail call range(i32 0, 33) i32 @llvm.ctlz.i32(i32 %280, i1 false), !dbg !23
  %282 = xor i32 %281, -1, !dbg !23
  %283 = tail call i32 @llvm.fshr.i32(i32 %280, i32 %279, i32 %282), !dbg !23
  %284 = lshr i32 %283, 9, !dbg !23
  %.neg1.i.i.i1 = xor i32 %274, -1, !dbg !23
  %285 = add nuw nsw i32 %274, 1, !dbg !23
  %.neg2.i.i.i2 = sub nuw nsw i32 %.neg1.i.i.i1, %281, !dbg !23
  %.neg3.i.i.i3 = shl nsw i32 %.neg2.i.i.i2, 23, !dbg !23
  %286 = shl i32 %262, 31, !dbg !23
  %287 = or disjoint i32 %286, 864026624, !dbg !23
  %288 = add i32 %287, %.neg3.i.i.i3, !dbg !23
  %289 = or disjoint i32 %288, %284, !dbg !23
  %290 = bitcast i32 %289 to float, !dbg !23
  %291 = tail call i32 @llvm.fshl.i32(i32 %285, i32 %276, i32 23), !dbg !23
  %292 = or disjoint i32 %291, %286, !dbg !23
  %293 = xor i32 %292, 1065353216, !dbg !23
  %294 = bitcast i32 %293 to float, !dbg !23
  %295 = fmul float %294, f0x3FC90FDA, !dbg !23
  %296 = fneg float %295, !dbg !23
  %297 = tail call float @llvm.fma.f32(float %294, float f0x3FC90FDA, float %296), !dbg !23
  %298 = tail call float @llvm.fma.f32(float %294, float f0x33A22168, float %297), !dbg !23
  %299 = tail call float @llvm.fma.f32(float %290, float f0x3FC90FDA, float %298), !dbg !23
  %300 = fadd float %295, %299, !dbg !23
  %301 = lshr i32 %254, 30, !dbg !23
  %302 = add nuw nsw i32 %263, %301, !dbg !23
  br label %__ocml_cos_f32.exit, !dbg !23

__ocml_cos_f32.exit:                              ; preds = %193, %200
  %.pn3.in.i.i4 = phi float [ %198, %193 ], [ %300, %200 ], !dbg !23
  %.pn1.in.i.i5 = phi i32 [ %199, %193 ], [ %302, %200 ], !dbg !23
  %303 = fmul float %.pn3.in.i.i4, %.pn3.in.i.i4, !dbg !23
  %304 = tail call noundef float @llvm.fmuladd.f32(float %303, float f0xB94C1982, float f0x3C0881C4), !dbg !23
  %305 = tail call noundef float @llvm.fmuladd.f32(float %303, float %304, float f0xBE2AAA9D), !dbg !23
  %306 = fmul float %303, %305, !dbg !23
  %307 = tail call noundef float @llvm.fmuladd.f32(float %.pn3.in.i.i4, float %306, float %.pn3.in.i.i4), !dbg !23
  %308 = tail call noundef float @llvm.fmuladd.f32(float %303, float f0x37D75334, float f0xBAB64F3B), !dbg !23
  %309 = tail call noundef float @llvm.fmuladd.f32(float %303, float %308, float f0x3D2AABF7), !dbg !23
  %310 = tail call noundef float @llvm.fmuladd.f32(float %303, float %309, float f0xBF000004), !dbg !23
  %311 = tail call noundef float @llvm.fmuladd.f32(float %303, float %310, float 1.000000e+00), !dbg !23
  %312 = fneg float %307, !dbg !23
  %313 = and i32 %.pn1.in.i.i5, 1, !dbg !23
  %314 = icmp eq i32 %313, 0, !dbg !23
  %.v.i6 = select i1 %314, float %311, float %312, !dbg !23
  %315 = bitcast float %.v.i6 to i32, !dbg !23
  %.pn1.i.i7 = shl i32 %.pn1.in.i.i5, 30, !dbg !23
  %316 = and i32 %.pn1.i.i7, -2147483648, !dbg !23
  %317 = xor i32 %316, %315, !dbg !23
  %318 = bitcast i32 %317 to float, !dbg !23
  %319 = select i1 %190, float %318, float +qnan, !dbg !23
  %320 = or disjoint i32 %8, 1024, !dbg !24
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.f32(float %319, ptr addrspace(8) %30, i32 %320, i32 0, i32 0), !dbg !24
  ret void, !dbg !25
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #1

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) readnone, i16, i64, i32) #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: read)
declare float @llvm.amdgcn.raw.ptr.buffer.load.f32(ptr addrspace(8) readonly captures(none), i32, i32, i32 immarg) #3

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: write)
declare void @llvm.amdgcn.raw.ptr.buffer.store.f32(float, ptr addrspace(8) writeonly captures(none), i32, i32, i32 immarg) #4

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.fabs.f32(float) #2

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.fmuladd.f32(float, float, float) #2

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.fshr.i32(i32, i32, i32) #2

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.fshl.i32(i32, i32, i32) #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.ctlz.i32(i32, i1 immarg) #1

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.fma.f32(float, float, float) #2

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.rint.f32(float) #2

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.copysign.f32(float, float) #2

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.exp.f32(float) #2

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.amdgcn.rsq.f32(float) #2

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.amdgcn.rcp.f32(float) #2

attributes #0 = { mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: readwrite) "amdgpu-agpr-alloc"="0" "amdgpu-cluster-dims"="1,1,1" "amdgpu-flat-work-group-size"="1,64" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "amdgpu-no-wwm" "denormal-fp-math-f32"="ieee" "uniform-work-group-size" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #3 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: read) }
attributes #4 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: write) }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5}

!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, producer: "triton", isOptimized: true, runtimeVersion: 0, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "ocml.py", directory: "src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !{i32 1, !"amdhsa_code_object_version", i32 500}
!4 = !{i32 1, !"wchar_size", i32 4}
!5 = !{i32 8, !"PIC Level", i32 0}
!6 = distinct !DISubprogram(name: "ocml_kernel", linkageName: "ocml_kernel", scope: !1, file: !1, line: 7, type: !7, scopeLine: 7, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!7 = !DISubroutineType(cc: DW_CC_normal, types: !8)
!8 = !{null, !9, !9, !11, !11}
!9 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "pointer", baseType: !10, size: 64, dwarfAddressSpace: 1)
!10 = !DIBasicType(name: "float", size: 32, encoding: DW_ATE_float)
!11 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "pointer", baseType: !12, size: 64, dwarfAddressSpace: 1)
!12 = !DIBasicType(name: "unknown_type", encoding: DW_ATE_signed)
!13 = !DILocation(line: 8, column: 9, scope: !6)
!14 = !DILocation(line: 9, column: 9, scope: !6)
!15 = !DILocation(line: 10, column: 25, scope: !6)
!16 = !DILocation(line: 10, column: 5, scope: !6)
!17 = !DILocation(line: 11, column: 30, scope: !6)
!18 = !DILocation(line: 11, column: 5, scope: !6)
!19 = !DILocation(line: 12, column: 31, scope: !6)
!20 = !DILocation(line: 12, column: 5, scope: !6)
!21 = !DILocation(line: 13, column: 31, scope: !6)
!22 = !DILocation(line: 13, column: 5, scope: !6)
!23 = !DILocation(line: 14, column: 31, scope: !6)
!24 = !DILocation(line: 14, column: 5, scope: !6)
!25 = !DILocation(line: 7, column: 1, scope: !6)
